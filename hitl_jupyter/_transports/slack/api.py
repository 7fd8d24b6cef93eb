"""Calls to the Web API through the official SDK, with every failure in words that name its fix."""

import logging
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from ...channels import ChannelError, proxy_for

# Outside the logging tree: the SDK logs what people type, and the socket's ticket.
MUTE = logging.Logger("hitl_jupyter.slack", logging.CRITICAL + 1)
_BAD_TOKEN = (
    *("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"),
    "not_allowed_token_type",
)
_TEMPORARY = ("internal_error", "fatal_error", "service_unavailable", "request_timeout")
_INVITE = "Check SLACK_CHANNEL, and add the app to that channel with /invite"
_FIXES = {
    "channel_not_found": f"the channel was not found. {_INVITE}",
    "not_in_channel": f"the app is not in the channel. {_INVITE}",
    "is_archived": "the channel is archived. Set SLACK_CHANNEL to another",
    "user_not_found": "the member was not found. Check SLACK_CHANNEL",
}


class Api:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings, self._url = settings, settings["SLACK_API_URL"].rstrip("/") + "/"
        if not self._url.startswith(("https://", "http://")):
            raise ChannelError("set SLACK_API_URL to an address that starts with https://")
        for variable, start in (("SLACK_BOT_TOKEN", "xox"), ("SLACK_APP_TOKEN", "xapp-")):
            token = settings[variable]
            if not (token.startswith(start) and token.isascii() and token.isprintable()):
                form = "xoxb-" if start == "xox" else start
                raise ChannelError(f"set {variable} to the token that starts with {form}")

    def call(self, method: str, **arguments: Any) -> Any:
        """`method` is the SDK's name for it."""
        return self._call(method, "SLACK_BOT_TOKEN", arguments)

    def socket_url(self) -> str:
        token = {"app_token": self._settings["SLACK_APP_TOKEN"]}
        return str(self._call("apps_connections_open", "SLACK_APP_TOKEN", token)["url"])

    def _call(self, method: str, variable: str, arguments: dict[str, Any]) -> Any:
        from slack_sdk import WebClient
        from slack_sdk.errors import SlackApiError, SlackClientError

        # The SDK's own retry could post a message twice.
        web = WebClient(self._settings[variable], self._url, 10, logger=MUTE, retry_handlers=[])
        web.proxy = http_proxy(self._url)  # the SDK's own choice ignores NO_PROXY
        try:
            return getattr(web, method)(**arguments)
        except SlackApiError as error:
            raise _refusal(error.response, variable) from None
        except (OSError, HTTPException, SlackClientError, ValueError) as error:
            cause = f"cannot reach {urlsplit(self._url).hostname} ({type(error).__name__})"
            advice = "Check the network and any proxy. It will be tried again"
            raise ChannelError(f"{cause}. {advice}", retry=True) from None


def http_proxy(url: str) -> str | None:
    if (proxy := proxy_for(url)) and not proxy.startswith("http://"):
        raise ChannelError("Slack's SDK can use only an http:// proxy. Set HTTPS_PROXY to one")
    return proxy


def _refusal(response: Any, variable: str) -> ChannelError:
    if isinstance(response, dict):  # the body was no JSON, as from a proxy
        status, headers, data = response["status"], response["headers"], {}
    else:
        status, headers, data = response.status_code, response.headers, response.data
    code = str(data.get("error"))[:60] if status == 200 and data else f"HTTP {status}"
    if status == 429:
        wait = next((v for name, v in headers.items() if name.lower() == "retry-after"), "")
        after = float(wait) if str(wait).isdecimal() else 1.0
        return ChannelError("too many messages. It will be tried again", retry=True, after=after)
    if status >= 500 or code in _TEMPORARY:
        return ChannelError(f"Slack failed ({code}). It will be tried again", retry=True)
    if code in _BAD_TOKEN:
        fix = f"Check {variable}, or run: hitl setup slack --redo"
        return ChannelError(f"Slack refused the token ({code}). {fix}")
    if code == "missing_scope":
        fix = f"Add it to the app, and renew {variable}"
        return ChannelError(f"the token lacks the scope {data.get('needed')}. {fix}")
    return ChannelError(_FIXES.get(code, f"Slack refused the call ({code}). Run: hitl doctor"))
