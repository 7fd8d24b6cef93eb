"""What a cell will destroy: scanning its code, and previewing its targets."""
