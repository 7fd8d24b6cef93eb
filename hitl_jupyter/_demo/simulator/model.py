"""The things that the service keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from . import card_read
from .errors import ApiError

Json = dict[str, Any]

DAY = 24 * 3600
MESSAGE_EVENT = "im.message.receive_v1"
RECALL_EVENT = "im.message.recalled_v1"
CARD_CALLBACK = "card.action.trigger"


@dataclass(kw_only=True)
class Access:
    """What an app may do and hear."""

    scopes: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    callbacks: set[str] = field(default_factory=set)

    def extend(self, other: "Access") -> None:
        self.scopes |= other.scopes
        self.events |= other.events
        self.callbacks |= other.callbacks


# What an app made by scanning gets, unless it asks to start from nothing.
_TEMPLATE_SCOPES = {
    "im:message:send_as_bot",
    "im:message:readonly",
    "im:message.p2p_msg:readonly",
    "im:message.group_at_msg:readonly",
    "im:message.reactions:write_only",
    "im:resource",
}
_ALL_SCOPES = _TEMPLATE_SCOPES | {
    "im:message.group_msg",
    "im:message.urgent",
    "im:message.urgent:sms",
    "im:message.urgent:phone",
}
TEMPLATE = Access(scopes=_TEMPLATE_SCOPES, events={MESSAGE_EVENT}, callbacks={CARD_CALLBACK})
FULL = Access(scopes=_ALL_SCOPES, events={MESSAGE_EVENT, RECALL_EVENT}, callbacks={CARD_CALLBACK})


@dataclass
class App(Access):
    app_id: str
    secret: str = field(repr=False)
    name: str
    open_id: str

    @property
    def hears_direct_messages(self) -> bool:
        """Without this, the chat with the bot has no input box."""
        return MESSAGE_EVENT in self.events and "im:message.p2p_msg:readonly" in self.scopes


@dataclass
class Chat:
    chat_id: str
    kind: str  # "p2p" or "group"
    name: str
    users: set[str]
    apps: list[App]


@dataclass
class Webhook:
    """A custom bot's security settings. An empty secret turns signing off."""

    token: str = field(repr=False)
    secret: str = field(repr=False)
    keywords: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Message:
    """A live view: an update to the message shows here too."""

    message_id: str
    chat_id: str
    sender: str  # an open id, an app id, or "webhook"
    msg_type: str
    versions: list[Json]  # every content it has had, oldest first
    created: float
    updated: float
    parent_id: str = ""
    root_id: str = ""
    thread_id: str = ""
    in_thread: bool = False  # a thread's root has a thread_id, but is still in the chat
    mentions: list[str] = field(default_factory=list)  # open ids, of people or bots
    recalled: bool = False
    buzzed: list[str] = field(default_factory=list)

    @property
    def content(self) -> Json:
        return self.versions[-1]

    @property
    def is_card(self) -> bool:
        return self.msg_type == "interactive"

    @property
    def from_user(self) -> bool:
        return self.sender.startswith("ou_")

    @property
    def card(self) -> Json:
        if not self.is_card:
            raise TypeError(f"{self!r} is not a card.")
        return self.content

    @property
    def text(self) -> str:
        """All that a reader sees, one piece a line."""
        if self.msg_type == "text":
            return str(self.content["text"])
        return card_read.visible_text(self.content)

    @property
    def buttons(self) -> list[str]:
        return [card_read.label(button) for button in card_read.buttons(self.content)]

    def __repr__(self) -> str:
        return f"<{self.msg_type} message from {self.sender}: {self.text!r}>"


def mention_keys(open_ids: Sequence[str]) -> dict[str, str]:
    """The open ids, by what stands for each in a message's text."""
    return {f"@_user_{number}": who for number, who in enumerate(open_ids, start=1)}


@dataclass
class Call:
    """One HTTP request. `status` and `code` are None while it hangs."""

    endpoint: str
    method: str
    path: str
    query: dict[str, str]
    body: Json = field(repr=False)
    at: float
    status: int | None = None
    code: int | None = None
    msg: str = ""
    counted: bool = False  # toward the monthly quota


@dataclass
class Push:
    """One attempt to hand a tap or a message to an app, and what came of it."""

    app_id: str
    message_id: str
    payload: Json = field(repr=False)
    connection: str | None = None  # the device id of the connection that got it
    toast: str = ""
    toast_type: str = ""
    error: int | None = None  # as the phone would show it

    @property
    def event_type(self) -> str:
        return str(self.payload["header"]["event_type"])


@dataclass
class Fault:
    """What a test has ordered for the next calls to an endpoint."""

    endpoint: str  # or "*"
    times: int | None  # None lasts until cleared
    error: ApiError | None = None
    gateway_status: int | None = None  # a bare HTTP error, with no JSON
    hang: Literal["before", "after"] | None = None
