"""Everything that knows about IPython, the kernel or the page."""
