"""The app that `hitl setup slack` has the user create."""

import json
from urllib.parse import quote

_PLACES = ("im", "channels", "groups")  # direct chats, public channels and private ones
_SCOPES = ["chat:write", "files:write", "im:write", *(f"{each}:history" for each in _PLACES)]
# It has no slash command: in a workspace, the last app to be installed takes that name from all.
_MANIFEST = {
    "display_information": {"name": "hitl", "description": "Questions from your experiments"},
    "features": {
        "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        "bot_user": {"display_name": "hitl", "always_online": True},
    },
    "oauth_config": {"scopes": {"bot": _SCOPES}},
    "settings": {
        "event_subscriptions": {"bot_events": [f"message.{each}" for each in _PLACES]},
        "interactivity": {"is_enabled": True},
        "socket_mode_enabled": True,
    },
}

LINK = "https://api.slack.com/apps?new_app=1&manifest_json=" + quote(
    json.dumps(_MANIFEST, separators=(",", ":"))
)
GUIDE = """\
1. Open the link below, pick your workspace, and create the app. Its settings are filled in.
2. Under Install App, install it, and copy the bot token (xoxb-…).
3. Under Basic Information, make an app-level token (xapp-…) with the scope connections:write."""
