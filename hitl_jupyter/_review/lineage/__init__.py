"""Which cells depend on a decision: an estimate, from the names that cells read and write."""
