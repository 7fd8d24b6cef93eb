"""Many processes, one person: collective questions, workers, and the relay."""
