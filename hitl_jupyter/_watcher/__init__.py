"""The one kind of background process: a host's watcher, or a relay for offline nodes."""
