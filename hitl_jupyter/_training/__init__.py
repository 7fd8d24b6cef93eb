"""What the training integrations share. It imports no framework."""
