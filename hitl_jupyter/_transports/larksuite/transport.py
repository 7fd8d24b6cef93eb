"""Feishu through lark-cli, which holds the credentials. It sends text, and lists the chat."""

import contextlib
import re
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..._channels.addressing import disarm_markup, opens_with_mention
from ..._channels.chat.buttons import Rows
from ..._channels.chat.message import EDITED, Message
from ..._channels.chat.program import Program
from ..._channels.chat.sent import ChatQuestion, SentNotice, SentQuestion
from ..._channels.chat.text_chat import TextChat
from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._util.files import digest
from ..command import CommandTransport, ask_allowed
from ..feishu import schedule
from ..feishu.audience import Audience, check_ids, from_settings, to_save
from ..job import Job, Values
from . import LarkCliSettings

_ADVICE = "Check the target, and the app that lark-cli uses: lark-cli config init"
_SKEW = 120.0  # between this machine's clock and the service's
_KEPT = 2000


class LarkCli(TextChat):
    name = "larksuite"

    def __init__(
        self, program: Program, audience: Audience, folder: Path, redact: Callable[[str], str]
    ) -> None:
        super().__init__(folder, audience.allowed, redact)
        self.has_other_talk = self.is_group = audience.is_group
        self._program, self._audience = program, audience
        self._places: dict[str, int] = {}  # each listed message's place in the chat
        self._start = self._last_read = 0.0
        # When our first message was sent, which dates those listed after it in the first read.
        self._first_sent: dict[str | None, float] = {}
        self._bot: str | None = None
        self._chat: str | None = None  # its id, which for a direct chat only sending tells

    def send_question(self, question: ChatQuestion) -> None:
        if not self.engine.is_listening:
            self._start, self._last_read = time.time() - _SKEW, time.time()
        state = question.state
        once = f"{'question' if state.is_open else 'outcome'}-{state.question.id}"
        self.mark_sent(question, self.send(self.text_of(state), [], once))
        question.record = replace(question.record, chat=self._chat)

    def send(self, words: str, rows: Rows, once: str | None = None) -> str | None:
        to = "--chat-id" if self._audience.is_group else "--user-id"
        text, key = disarm_markup(words), once or uuid.uuid4().hex
        where = to, self._audience.target
        sent = self._im("+messages-send", *where, "--text", text, "--idempotency-key", key)
        if self._chat is None:
            self._first_sent = {sent.get("message_id"): time.time()}
        self._chat = sent.get("chat_id") or self._chat
        return sent.get("message_id")

    def read(self) -> list[Message]:
        sent, began = self.sent, time.time()
        if self.engine.commands.serving_since and not self._start:
            self._start = began - _SKEW
            chat = self._audience.target if self.is_group else sent.chat_with(self.target)
            self._chat = self._chat or chat
        if self._chat is None or not self.engine.is_listening:
            return []
        items, start = self._listing(self._chat)
        senders = {item["message_id"]: (item.get("sender") or {}).get("id") for item in items}
        cards = {record.message_id for record in sent.to(self.target)}
        notices = {name for name in senders if sent.kept(name, SentNotice)}
        ours = {senders[name] for name in senders if name in cards or name in notices}
        messages, was_unsure = [], self._bot is None
        if was_unsure and any(item.get("mentions") for item in items):
            self._learn_bot()
        for item in items:
            sender, quoted = item.get("sender") or {}, item.get("reply_to")
            if sent_at := self._first_sent.get(item["message_id"]):
                self._last_read = max(self._last_read, sent_at)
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

    def rewind(self, question: SentQuestion) -> None:
        self._chat, self._places = question.chat, {}
        self._start = min(self._start or question.began, question.began - _SKEW)

    def pause(self, age: float, is_open: bool) -> float:
        """Each read spends the same quota as the app's own."""
        return schedule.pause(age, is_open)

    def follows(self, message: Message, question: SentQuestion) -> bool:
        """Listed times are only to the minute, so the order of the messages decides."""
        place = self._places.get(question.message_id or "")
        if place is None:  # it is older than the listing, or not in it yet
            return question.sent is not None and question.sent < self._start
        return self._places.get(message.id, 0) > place

    def _listing(self, chat: str) -> tuple[list[dict[str, Json]], float]:
        """Also returns the next start. It stays put while one page is enough, so edits are seen."""
        items: list[dict[str, Json]] = []
        start = self._start
        for _ in range(20):
            since = datetime.fromtimestamp(start).astimezone().isoformat(timespec="seconds")
            which = "--chat-id", chat, "--start", since
            page = self._im("+chat-messages-list", *which, "--sort", "asc")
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
            sender_name=item["sender"].get("name"),
            edit=EDITED if item.get("updated") else 0,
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


class Transport(CommandTransport[LarkCliSettings]):
    label = "Feishu or Lark through lark-cli"
    command_setting = "lark_cli_command"

    def channel(self) -> LarkCli:
        program, people = self.installed(), from_settings(self.settings)
        return LarkCli(program, people, self.folder / digest(people.target), self.redactor)

    def set_up(self, job: Job[LarkCliSettings]) -> Values:
        command = self.command_to_save()
        chat = job.target or job.talk.ask("The person (ou_…) or group (oc_…)", "--target")
        allowed = ask_allowed(job, (chat,) if chat.startswith("ou_") else ())
        check_ids(chat, allowed)
        return to_save(chat, allowed) | command
