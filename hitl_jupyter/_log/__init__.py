"""The log folder: the source of truth, and the bus between processes."""
