"""For adding a chat: the few types that it needs in order to send, update and hear.

A package names a `Service` under the entry-point group `hitl_jupyter.channels`, and
`HITL_TRANSPORT=its-name` selects it. hitl does the wording, the routing, the allowlist, hints,
commands and retries. `hitl_jupyter.testing.ChannelContract` has the tests that a chat must pass.
"""

import typing as _t

from ._core.protocols import ChannelError

__all__ = [
    "Button",
    "ChannelError",
    "Chat",
    "Field",
    "Figure",
    "Message",
    "Post",
    "Service",
    "Setting",
    "proxy_for",
]


class Button(_t.NamedTuple):
    label: str  # at most 60 characters
    data: str  # at most 64 bytes. A tap gives it back as `Message.button`.


class Field(_t.NamedTuple):
    """A form's box, or its menu. It starts empty, and one that is left empty keeps its value."""

    id: str  # its key in `Message.values`
    label: str  # at most 200 characters
    value: str  # the present one, to show as a placeholder: at most 70 characters, never empty
    choices: _t.Sequence[str] = ()  # at most 100, of at most 70 characters


class Figure(_t.NamedTuple):
    content: bytes
    mime: str
    title: str = ""


class Message(_t.NamedTuple):
    """What a person wrote, or their tap on a button."""

    id: str  # never used for another message or tap, in any run. An edit keeps it.
    chat: str  # where it was written, as the "target" setting would name that place
    sender: str  # as the "allowed" setting would name them
    text: str = ""  # as it was typed, without any mention of the bot
    quoted: str | None = None  # the id of the message that it replies to, or that has the button
    button: str | None = None  # for a tap, `Button.data`
    at: float | None = None  # when it was first written, if that may be long before it is heard
    edit: int = 0  # higher for each later version
    is_deleted: bool = False
    is_for_others: bool = False  # it mentions or quotes someone other than the bot
    is_media: bool = False  # a picture, a voice message or the like
    sender_name: str | None = None
    values: _t.Mapping[str, str] = {}  # for a tap, what its message's fields hold, by `Field.id`


class Post(_t.NamedTuple):
    """A message to show. All its words are plain text: none may become a mention or markup."""

    text: str  # under 4,000 UTF-16 units
    buttons: _t.Sequence[_t.Sequence[Button]] = ()  # in rows
    figures: _t.Sequence[Figure] = ()  # a chat that cannot show them leaves them out
    is_silent: bool = False  # it should make no sound, where the chat allows the choice
    fields: _t.Sequence[Field] = ()  # at most 40, between the text and the buttons
    reply_to: Message | None = None  # the message or tap that it is a response to


class Chat:
    """One service's protocol. One thread makes all these calls, so they may block.

    A failure is a `ChannelError`, whose words name the fix. With `retry=True`, it is tried again.
    """

    has_buttons = False
    has_forms = False  # it draws `Post.fields`, which needs buttons
    is_group = False  # people also talk to each other there
    has_ordered_ids = False  # ids are numbers that grow with time, and so outrank the clocks
    command_prefix = "/"  # another character, where the client keeps "/" for itself
    allowed: tuple[str, ...] = ()  # whose answers count if the "allowed" setting names nobody
    trouble: str | None = None  # set it to report what went wrong in a send that still arrived
    # For `hitl setup`.
    setup_guide = ""  # shown before the settings are asked for
    setup_link = ""  # shown after the guide, and opened where there is a browser
    can_pair = False  # it can listen with an empty target, so a message may supply that

    def __init__(self, settings: _t.Mapping[str, str]) -> None:
        """`settings` are by variable. This must be quick, and reach no network."""
        self.settings = settings

    def send(self, post: Post) -> str | None:
        """Send it to the target, or to `post.reply_to.chat`, and return its id if it has one."""
        raise NotImplementedError

    def update(self, message_id: str, post: Post) -> None:
        """Replace a message's text and buttons. If this is left out, outcomes are new messages."""
        raise NotImplementedError

    def listen(self, hear: _t.Callable[[Message], None]) -> None:
        """Called about once a second while replies are awaited, and before a question is sent.

        Fetch what is new and pass it to `hear`, or make sure of a connection that will. Any
        thread may call `hear`, and repeats do no harm. Pass on the messages of every target:
        hitl shares them among this user's processes.
        """
        raise NotImplementedError

    def rest(self) -> None:
        """Nothing is awaited, or the process is ending: close any connection until it is needed."""

    def check(self) -> str:
        """For `hitl setup` and `hitl doctor`: try the credentials, and say what was found."""
        return "the settings are present"


class Setting(_t.NamedTuple):
    """A variable, which may also be in credentials.env. Unless it is a secret, it has a YAML key.

    secret    It is masked wherever hitl writes or sends text.
    target    Where the questions go. A project's file needs the user's consent to set it.
    allowed   Whose answers count, as a list that may be empty. It needs consent too.
    other     Anything else, such as a server's address. A project's file cannot set it.
    """

    variable: str
    help: str  # a phrase, which `hitl setup` asks with
    kind: _t.Literal["secret", "target", "allowed", "other"] = "other"
    default: str | None = None  # with None, it is required


class Service(_t.NamedTuple):
    """What an entry point names."""

    title: str  # as in "Sent to …"
    chat: type[Chat] | str  # or "module:Class", to import it only when it is used
    settings: _t.Sequence[Setting] = ()
    requires: _t.Sequence[str] = ()  # packages that may be missing, named alike for pip and import
    is_one_way: bool = False  # it has no `listen`, so its messages tell how else to answer


def proxy_for(url: str) -> str | None:
    """The proxy that the user's variables give for an address, as hitl reads them."""
    from ._channels import proxies

    proxy = proxies.proxy_for(url)
    return proxy.url if proxy else None
