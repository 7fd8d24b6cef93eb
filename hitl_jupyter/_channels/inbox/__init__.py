"""feedback_inbox.md: questions are appended to it, and a person types answers under them."""
