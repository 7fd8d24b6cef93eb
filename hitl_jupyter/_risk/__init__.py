"""Reads a cell without running any of it, and says what it would destroy."""
