"""The half of watching and steering that is in the run, and the files that it shares."""
