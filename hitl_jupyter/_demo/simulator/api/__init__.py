"""The HTTP and WebSocket endpoints that an app talks to."""
