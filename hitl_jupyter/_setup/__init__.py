"""`hitl setup`, which connects a phone, and `hitl doctor`, which checks the connection."""
