"""Turns a scan into a question: the preview, the backup, and the approval that binds to them."""
