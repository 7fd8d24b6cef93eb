"""The service's error codes: what to do about each, and how a person fixes it."""

import re
from typing import Literal

from ..._core.protocols import ChannelError

Kind = Literal[
    "fatal",  # nothing helps until a person acts
    "token",  # fetch a new one and try once more
    "busy",  # over within a second or two
    "later",  # worth another try, after a pause
    "lost",  # the same, but the call may have taken effect
    "scope",
    "image",  # send it without figures
    "content",  # send less
    "gone",  # the message can no longer be changed
]

BEING_SENT = 230049

_PUBLISH = "in the developer console, then publish a new version"
_CREDENTIALS = (
    "the app's id or secret is wrong, or the app is disabled. "
    "Check FEISHU_APP_ID and FEISHU_APP_SECRET, or run: hitl setup"
)
_TOKEN = (
    "the access token was refused. Renew FEISHU_TENANT_ACCESS_TOKEN, "
    "or set FEISHU_APP_ID and FEISHU_APP_SECRET so that it renews itself"
)
_FILTER = "the content filter refused the message. Reword the question, or pass private=True"
_GONE = "so it cannot be updated. Use the notebook, or run: hitl pending"
_THROTTLED = "too many messages at once. It will be tried again"

_CODES: dict[int, tuple[Kind, str]] = {
    **dict.fromkeys((10003, 10014, 10015, 1000040344, 1000040345), ("fatal", _CREDENTIALS)),
    **dict.fromkeys((99991661, 99991663, 99991664, 99991665), ("token", _TOKEN)),
    **dict.fromkeys(
        (99991672, 230027), ("scope", f"the app lacks a scope. Add {{scope}} {_PUBLISH}")
    ),
    99991662: (
        "fatal",
        "the app is disabled. Have your organisation's administrator enable it, or run: hitl setup",
    ),
    99991400: ("later", "the app's rate limit was reached. It will be tried again"),
    99991401: (
        "fatal",
        "this machine's IP address is not allowed. Add it in the app's security settings",
    ),
    99991403: (
        "fatal",
        "this month's API quota is used up. It resets on the 1st; until then, "
        "set FEISHU_WEBHOOK_URL to a custom bot, which needs no quota",
    ),
    99992361: (
        "fatal",
        "FEISHU_TARGET is an open id from another app. Pair with this one: hitl setup",
    ),
    230034: ("fatal", "FEISHU_TARGET is no known person or group. Pair again: hitl setup"),
    230002: ("fatal", "the bot is not in the group. Invite it in the group's settings"),
    230006: ("fatal", f"the app's bot is off. Enable it {_PUBLISH}"),
    230013: ("fatal", f"the app is not available to this user. Widen its availability {_PUBLISH}"),
    230053: ("fatal", "the user has stopped this bot's messages. Unblock it in the bot's chat"),
    BEING_SENT: ("busy", "the message is still being sent. It will be tried again"),
    230020: ("busy", _THROTTLED),
    230025: ("content", "the message is too large. Shorten the question or its options"),
    230022: ("content", _FILTER),
    230028: ("content", _FILTER),
    230011: ("gone", f"the card was recalled, {_GONE}"),
    230110: ("gone", f"the card was deleted, {_GONE}"),
    230031: ("gone", f"the card is older than 14 days, {_GONE}"),
    230023: ("fatal", "the user has too many unread buzzes. Read them in Feishu"),
    230024: ("fatal", "the organisation's allowance of buzzes is used up. Ask its administrator"),
    # Finding the long connection
    **dict.fromkeys((1, 1000040343), ("later", "the service is busy. It will be tried again")),
    # The custom bot
    9499: ("content", "the request was refused as malformed. Upgrade hitl-jupyter"),
    11232: ("busy", _THROTTLED),
    19001: ("fatal", "the custom bot does not exist. Copy its address to FEISHU_WEBHOOK_URL"),
    19021: (
        "fatal",
        "the signature was refused. Check FEISHU_WEBHOOK_SECRET and this machine's clock",
    ),
    19022: ("fatal", "this machine's IP address is not allowed. Add it in the bot's settings"),
    19024: ("fatal", "the custom bot wants a keyword. Add the keyword hitl in its settings"),
}

_BAD_CARD = 230099
_INVALID = "the card was refused as invalid. Upgrade hitl-jupyter"


class ServiceError(ChannelError):
    """A call that failed. `code` is the service's, where it gave one."""

    def __init__(self, kind: Kind, message: str, code: int | None = None, after: float = 0) -> None:
        text = message if code is None else f"{message} (code {code})"
        super().__init__(text, retry=kind in ("busy", "later", "lost"), after=after)
        self.kind, self.code = kind, code


def refusal(code: int, detail: str, status: int, scope: str, after: float) -> ServiceError:
    """The error for a response with a code. `scope` is the one that the call needs."""
    if code == _BAD_CARD:
        kind, message = _card_fault(detail)
    elif code in _CODES:
        kind, message = _CODES[code]
        message = message.format(scope=scope)
    else:
        kind = "lost" if status >= 500 else "later" if status == 429 else "fatal"
        message = f"the service refused the call: {detail[:200]}. Run: hitl doctor"
    return ServiceError(kind, message, code, after)


def _card_fault(detail: str) -> tuple[Kind, str]:
    sub_code = match[1] if (match := re.search(r"\b(200621|200861|200570|11310)\b", detail)) else ""
    if sub_code == "200570":
        return "image", "the card's figure was refused. Leave it out of the context"
    # One sub-code stands for many things, which only the words tell apart.
    if sub_code == "11310" and re.search(r"\block", detail, re.IGNORECASE):
        return "busy", "the card is locked while someone taps it. It will be tried again"
    if sub_code == "11310" and "element exceeds" in detail:
        return "content", "the card has too many elements. Give fewer options or less context"
    return "content", f"{_INVALID}, or report this: {detail[:200]}"
