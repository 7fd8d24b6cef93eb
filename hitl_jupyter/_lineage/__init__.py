"""What rests on a decision: an estimate, from the names that cells read and write."""
