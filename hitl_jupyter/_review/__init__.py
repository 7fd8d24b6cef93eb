"""The morning after: what was decided, and what a person makes of it."""
