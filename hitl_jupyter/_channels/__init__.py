"""Ways to reach a person. Each implements `_core.protocols.Channel` and imports only the core."""
