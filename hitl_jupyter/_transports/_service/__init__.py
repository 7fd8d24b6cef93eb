"""Runs a `Service` of `hitl_jupyter.channels` as a transport, whether it is ours or a package's."""
