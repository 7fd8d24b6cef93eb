"""Feishu through lark-cli, which holds the credentials. It sends text, and lists the chat."""

import contextlib
import re
import time
import uuid
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from .._core.model import Json, State
from .._core.protocols import ChannelError
from .addressing import opens_with_mention
from .chat.board import Note
from .chat.channel import Chat
from .chat.message import Message
from .chat.program import Program
from .feishu import schedule
from .feishu.audience import Audience
from .feishu.messages import disarm

_ADVICE = "Check the target, and the app that lark-cli uses: lark-cli config init"
_SKEW = 120.0  # between this machine's clock and the service's
_KEPT = 2000


class LarkCli(Chat):
    name = "larksuite"

    def __init__(
        self, program: Program, audience: Audience, folder: Path, redact: Callable[[str], str]
    ) -> None:
        super().__init__(folder, audience.allowed, redact)
        self.has_other_talk = self.is_group = audience.is_group
        self._program, self._audience = program, audience
        self._places: dict[str, int] = {}  # each listed message's place in the chat
        self._start = self._last_read = 0.0
        self._bot: str | None = None

    def _ask(self, state: State) -> str | None:
        if not any(note.watched and note.sent for note in self._board.own.values()):
            self._start, self._last_read = time.time() - _SKEW, time.time()
        stage = "question" if state.is_open else "outcome"
        return self._send(self._text_of(state), f"{stage}-{state.question.id}")

    def _send(self, words: str, once: str | None = None) -> str | None:
        to = "--chat-id" if self._audience.is_group else "--user-id"
        sent = self._im(
            *("+messages-send", to, self._audience.target, "--text", disarm(words)),
            *("--idempotency-key", once or uuid.uuid4().hex),
        )
        self._chat = sent.get("chat_id") or self._chat
        return sent.get("message_id")

    def _read(self) -> list[Message]:
        if self._chat is None or not any(note.watched for note in self._board.own.values()):
            return []
        began = time.time()
        items, start = self._listing(self._chat)
        senders = {item["message_id"]: (item.get("sender") or {}).get("id") for item in items}
        cards = {note.message_id for note in self._board.notes().values()}
        ours = {senders[name] for name in cards if name in senders}
        messages, was_unsure = [], self._bot is None
        if was_unsure and any(item.get("mentions") for item in items):
            self._learn_bot()
        for item in items:
            sender, quoted = item.get("sender") or {}, item.get("reply_to")
            is_news = item["message_id"] not in self._places or item.get("updated")
            is_news = is_news or (was_unsure and item.get("mentions"))
            if is_news and sender.get("sender_type") == "user" and not item.get("deleted"):
                known = quoted in (None, "", *cards) or senders.get(quoted) in (*ours, sender["id"])
                messages.append(self._message(item, self.is_group and not known))
        for name in senders:
            self._places.setdefault(name, next(reversed(self._places.values()), 0) + 1)
        self._places = dict(list(self._places.items())[-_KEPT:])
        self._start, self._last_read = start, began
        return messages

    def _rewind(self, note: Note) -> None:
        self._chat, self._places = note.chat, {}
        self._start = min(self._start or note.began, note.began - _SKEW)

    def _pause(self, age: float, is_open: bool) -> float:
        """Each read spends the same quota as the app's own."""
        return schedule.pause_while_open(age) if is_open else schedule.pause_while_unreviewed(age)

    def _follows(self, message: Message, note: Note, named: bool) -> bool:
        """Listed times are to the minute, so the order tells."""
        place = self._places.get(note.message_id or "")
        if place is None:  # it is older than the listing, or not in it yet
            return note.sent is not None and note.sent < self._start
        return self._places.get(message.id, 0) > place

    def _listing(self, chat: str) -> tuple[list[dict[str, Json]], float]:
        """With where the next one starts: the same time while one page will do, to see edits."""
        items: list[dict[str, Json]] = []
        start = self._start
        for _ in range(20):
            since = datetime.fromtimestamp(start).astimezone().isoformat(timespec="seconds")
            page = self._im(
                "+chat-messages-list", "--chat-id", chat, "--start", since, "--sort", "asc"
            )
            items += page.get("messages") or []
            newest = _minute(items[-1]) if items else start
            if not page.get("has_more"):
                break
            start = newest if newest > start else start + 60  # a minute with over a page in it
        if start > self._start:
            start = max(start, min(newest, time.time()) - _SKEW)
        return items, start

    def _message(self, item: dict[str, Json], quotes_others: bool) -> Message:
        is_text = item.get("msg_type") in ("text", "post")
        text, mentions = str(item.get("content", "")) if is_text else "", item.get("mentions") or ()
        others = [each for each in mentions if each.get("id") != self._bot]
        if mentions and not others:
            text = text.replace(f"@{mentions[0].get('name')}", "")
        text = text.strip()
        calls_all = re.search(r"@_?all\b", text) is not None
        return Message(
            item["message_id"],
            text,
            str(item["sender"]["id"]),
            max(self._last_read, _minute(item) - _SKEW),
            # With a thread, the listing does not tell what a message quotes.
            item.get("reply_to") or item.get("thread_id") or None,
            edit=1 if item.get("updated") else 0,
            is_for_others=bool(others or quotes_others or calls_all or opens_with_mention(text)),
            is_media=not is_text,
        )

    def _learn_bot(self) -> None:
        """Until this succeeds, a mention is taken for another's and its message is read again."""
        with contextlib.suppress(ChannelError):
            call = ("api", "GET", "/open-apis/bot/v3/info", "--as", "bot")
            info = self._program.run(*call, advice=_ADVICE)
            self._bot = (info.get("bot") or info.get("data") or {}).get("open_id")

    def _im(self, action: str, *arguments: str) -> dict[str, Json]:
        result = self._program.run("im", action, "--as", "bot", *arguments, advice=_ADVICE)
        return dict(result.get("data") or {})


def _minute(item: dict[str, Json]) -> float:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(str(item.get("create_time"))).timestamp()
    return 0.0
