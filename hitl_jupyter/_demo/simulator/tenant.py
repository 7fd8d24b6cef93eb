"""One organisation's state. It outlives the server, so a restart loses nothing."""

import random
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .admission import Limits, Tokens
from .model import FULL, App, Call, Chat, Fault, Json, Message, Push, Webhook


class Tenant:
    def __init__(self, seed: int, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.changed = threading.Condition()
        self.revision = 0
        self.faults: list[Fault] = []
        self.limits = Limits(clock)
        self.tokens = Tokens(clock)
        self.apps: dict[str, App] = {}
        self.users: dict[str, str] = {}  # open id: name
        self.chats: dict[str, Chat] = {}
        self.messages: dict[str, Message] = {}
        self.images: dict[str, tuple[str, bytes]] = {}  # key: media type, data
        self.uuids: dict[tuple[str, str], Message] = {}  # by app id and uuid
        self.calls: list[Call] = []
        self.pushes: list[Push] = []
        self._ids = random.Random(f"ids {seed}")

        self.key = self.new_id("", 16)
        self.app = self.add_app("Experiment bot")
        self.app.extend(FULL)
        self.group = Chat(self.new_id("oc_"), "group", "Lab group", set(), [self.app])
        self.chats[self.group.chat_id] = self.group
        self.user = self.add_user("You")
        self.stranger = self.add_user("Stranger")
        self.direct_chat(self.app, self.user)
        self.webhook = Webhook(secrets.token_hex(18), secrets.token_hex(11))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Holds the state for one change, then wakes whoever waits on it."""
        with self.changed:
            try:
                yield
            finally:
                self.revision += 1
                self.changed.notify_all()

    def take_fault(self, endpoint: str) -> Fault:
        """The first that is due for this call, or else one that does nothing."""
        for fault in self.faults:
            if fault.endpoint in (endpoint, "*") and fault.times != 0:
                if fault.times is not None:
                    fault.times -= 1
                return fault
        return Fault(endpoint, None)

    def new_id(self, prefix: str, digits: int = 32) -> str:
        return f"{prefix}{self._ids.getrandbits(4 * digits):0{digits}x}"

    def add_app(self, name: str) -> App:
        app = App(self.new_id("cli_", 16), secrets.token_hex(16), name, self.new_id("ou_"))
        self.apps[app.app_id] = app
        return app

    def add_user(self, name: str) -> str:
        open_id = self.new_id("ou_")
        self.users[open_id] = name
        self.group.users.add(open_id)
        return open_id

    def name_of(self, open_id: str) -> str:
        bots = {app.open_id: app.name for app in self.apps.values()}
        return (self.users | bots)[open_id]

    def direct_chat(self, app: App, user: str) -> Chat:
        for chat in self.chats.values():
            if chat.kind == "p2p" and app in chat.apps and user in chat.users:
                return chat
        chat = Chat(self.new_id("oc_"), "p2p", app.name, {user}, [app])
        self.chats[chat.chat_id] = chat
        return chat

    def post(
        self,
        chat: Chat,
        sender: str,
        msg_type: str,
        content: Json,
        parent: Message | None = None,
        in_thread: bool = False,
    ) -> Message:
        now = self.clock()
        message = Message(self.new_id("om_"), chat.chat_id, sender, msg_type, [content], now, now)
        if parent:
            message.parent_id = parent.message_id
            message.root_id = parent.root_id or parent.message_id
            if in_thread or parent.in_thread:
                parent.thread_id = parent.thread_id or self.new_id("omt_", 16)
                message.thread_id, message.in_thread = parent.thread_id, True
                # In a thread both are its first message, whichever one is answered.
                message.parent_id = parent.parent_id if parent.in_thread else parent.message_id
                message.root_id = message.parent_id
        self.messages[message.message_id] = message
        return message

    def update(self, message: Message, content: Json) -> None:
        message.versions.append(content)
        message.updated = self.clock()
