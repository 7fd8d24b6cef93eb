"""The demo: a Feishu simulator with a phone page, so that no account is needed."""
