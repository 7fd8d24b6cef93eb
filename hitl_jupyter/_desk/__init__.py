"""Runs the question lifecycle against the real clock, the log and the channels."""
