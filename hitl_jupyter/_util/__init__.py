"""Files, other programs and retries: one way to do each."""
