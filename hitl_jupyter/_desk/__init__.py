"""Carries out what the lifecycle decides: time, the log and the channels meet here."""
