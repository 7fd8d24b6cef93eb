"""What the transports that speak plain text have in common."""
