"""A process's questions, from a checked request to the value that the code gets."""
