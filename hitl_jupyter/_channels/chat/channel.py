"""Runs a chat as a channel: sends and updates its messages, and decides when to read it."""

import contextlib
import math
import time
from dataclasses import replace

from ..._core import policy
from ..._core.daytime import QuietHours
from ..._core.model import Notice, State
from ..._core.protocols import Archive, Channel, ChannelError, Sink
from ..._util.backoff import Backoff
from ..notices import ChatNotice, Notices
from . import commands
from .base import Chat
from .sent import LEASE, ChatQuestion, NoticePlace, SentNotice, SentQuestion

_KEPT = 200  # settled questions, for their late replies
_AFTER_ACTIVITY = 300.0  # seconds for which a person may well send another command
_REDRAW = Backoff((15.0,))
_DOUBLE_TAP = 0.4  # seconds


class ChatChannel(Channel):
    role = "remote"

    def __init__(self, chat: Chat, quiet_hours: QuietHours | None = None) -> None:
        self.chat, self.name, self._quiet_hours = chat, chat.name, quiet_hours
        self._router, self._sent = chat.engine, chat.sent
        self._questions, self._commands = chat.engine.questions, chat.engine.commands
        self._notices = Notices(self._show_notice, chat.notice_burst)
        self._linger_until, self._must_read = 0.0, False

    def start(self, sink: Sink) -> None:
        self.sink = self.chat.sink = sink

    def show(self, state: State) -> None:
        question = self._questions.get(state.question.id) or self._add(state)
        self.chat.language = state.question.language
        question.state = state
        if question.record.sent is not None:
            self._note_closing(question)
        if question.failure is not None:
            question.reported = None  # the desk reports this try, which replaces our last report
        self._draw(question)

    def notify(self, notice: Notice) -> None:
        self.chat.language = notice.language
        if self.chat.paces_notices:
            self._notices.offer(notice, self.sink.now())
        else:
            self._show_notice(ChatNotice(notice))

    def poll(self, final: bool) -> float | None:
        now = self.sink.now
        for response in self._commands.poll():
            self._router.respond(response)
        self._stop_watching()
        self._sent.renew()
        if (due := self._next_read()) == math.inf and not self._router.is_listening:
            self.chat.rest()
        elif final or now() >= due:
            self._must_read = False
            self._router.read(final)
        pause = min(
            self.chat.tick(final),
            self._redraw_outdated(),
            self._notices.release(now()) - now(),
            self._next_read() - now(),
            LEASE / 6 if self._router.watched else math.inf,
            math.inf if self._commands.serving_since is None else commands.CHECK_EVERY,
        )
        self._report_trouble()
        return None if math.isinf(pause) else max(0.0, pause)

    def known_people(self) -> tuple[str, ...] | None:
        return self.chat.allowed if self.chat.knows_sender else None

    def archive(self) -> Archive | None:
        return self.chat.archive()

    def close(self) -> None:
        self._commands.close()
        watched = self._router.watched
        for record in (question.record for question in watched):
            self._sent.add(replace(record, closed=record.closed or time.time(), watched=False))
        # Newest first, since the process may not wait for them all.
        for question in filter(lambda each: each.is_awaited, reversed(watched)):
            question.is_left = True
            with contextlib.suppress(ChannelError):
                self.chat.update_question(question)
        self._notices.release(self.sink.now(), everything=True)
        self.chat.close()

    def _add(self, state: State) -> ChatQuestion:
        chat, name = self.chat, state.question.id
        settled = [each for each in self._questions.values() if not each.state.is_open]
        # Finished ones go first. With a listing, so may unreviewed ones: each costs calls to keep
        # up to date, and the listing shows their replies anyway.
        droppable = [each for each in settled if chat.has_listing or not each.is_watched]
        for each in sorted(droppable, key=lambda each: each.is_watched)[:-_KEPT]:
            del self._questions[each.record.question_id]
            self._sent.forget(each.record.question_id)
        # A dead rank, or a relay before its restart, may have sent the message already.
        earlier = self._sent.by_question(name) if state.resumed else None
        if earlier is not None and earlier.sent is not None:
            chat.rewind(earlier)
            self._must_read = not chat.has_listing
            closed = None if state.is_open else earlier.closed
            record = replace(earlier, allowed=chat.allowed, closed=closed, watched=True)
        else:
            record = SentQuestion(name, chat.allowed, state.question.language, chat.target)
        self._questions[name] = ChatQuestion(state, record, since=self.sink.now())
        return self._questions[name]

    def _set_sound(self, is_worth_waking: bool) -> None:
        hours = None if is_worth_waking else self._quiet_hours
        self.chat.is_silent = bool(hours and hours.night_at(self.sink.now()))

    def _draw(self, question: ChatQuestion) -> None:
        decision = question.state.decision
        # Whoever labelled it here is about to see the next item, which says enough.
        is_passing = question.state.leads_on and decision and decision.channel == self.name
        if question.is_replaced or (is_passing and self.chat.advances):
            return
        self._set_sound(policy.is_worth_waking(question.state))
        try:
            if question.record.sent is None and not self._advance(question):
                self._send(question)
            self.chat.update_question(question)
        except ChannelError as error:
            question.failure = error
            raise
        else:
            question.failure = None
        finally:
            if question.record.sent is not None:
                self._sent.add(question.record)

    def _advance(self, question: ChatQuestion) -> bool:
        """Give it the message that its series has already, if there is one."""
        asked = question.state.question
        others = self._questions.values() if self.chat.advances and asked.series else ()
        holders = (
            q for q in others if q.state.question.place == asked.place and q.record.message_id
        )
        if (earlier := next(holders, None)) is None:
            return False
        if earlier.state.question.asked_at > asked.asked_at:
            raise ChannelError("its series had moved on")
        # The second half of a double tap must land on the item that the first half labelled.
        time.sleep(min(_DOUBLE_TAP, max(0.0, asked.asked_at + _DOUBLE_TAP - self.sink.now())))
        began = time.time()
        self.chat.hand_over(earlier, question)
        earlier.is_replaced, closed = True, earlier.record.closed or began
        self._record(
            earlier, replace(earlier.record, message_id=None, closed=closed, watched=False)
        )
        question.since = self.sink.now()
        question.record = replace(question.record, began=began, sent=time.time())
        self._note_closing(question)
        return True

    def _send(self, question: ChatQuestion) -> None:
        chat, decision = self.chat, question.state.decision
        # What a person settled elsewhere is not worth a message. What silence decided is.
        is_news = decision is None or decision.status in ("provisional", "blocked")
        is_news |= question.state.question.ends_series
        if not (is_news or chat.may_have_arrived(question)):
            raise ChannelError(str(question.failure or "it was never sent"))
        if decision is None and not chat.has_listing:
            self._router.read()  # so that nothing written earlier can pass for an answer
        began = time.time()
        # Recorded first, so that no other process takes a reply to it for its own.
        self._record(question, replace(question.record, began=began, closed=None, watched=True))
        try:
            chat.send_question(question)
        except BaseException:
            self._record(question, replace(question.record, closed=began, watched=False))
            raise
        question.since, self._must_read = self.sink.now(), not chat.has_listing
        question.record = replace(question.record, sent=time.time())
        self._note_closing(question)

    def _note_closing(self, question: ChatQuestion) -> None:
        if not question.state.is_open and question.record.closed is None:
            question.record = replace(question.record, closed=time.time())
            question.since = self.sink.now()
            self._linger_until = question.since + self.chat.linger
        self._sent.add(question.record)

    def _record(self, question: ChatQuestion, record: SentQuestion) -> None:
        question.record = record
        self._sent.add(record)

    def _show_notice(self, item: ChatNotice) -> None:
        with self._commands.sending:
            self._send_notice(item)

    def _send_notice(self, item: ChatNotice) -> None:
        notice, place = item.notice, f"{self.chat.target} {item.notice.key}"
        if not (notice.is_paced or item.message_id) and (at := self._sent.kept(place, NoticePlace)):
            item.message_id, item.level = at.message_id, at.level
        self._set_sound(notice.state in ("died", "failed"))
        self.chat.show_notice(item)
        self._commands.last_activity = self.sink.now()
        if item.message_id is not None:
            if not notice.is_paced:
                self._sent.keep(place, NoticePlace(item.message_id, notice.level))
            offered = tuple(button.command for button in notice.buttons)
            record = SentNotice(notice.key, notice.language, self.chat.target, offered)
            self._sent.keep(item.message_id, record)

    def _stop_watching(self) -> None:
        now = self.sink.now()
        for question in self._router.watched if now >= self._linger_until else ():
            is_recent = now - question.since < self.chat.review_time
            if not (question.state.is_open or (question.is_awaited and is_recent)):
                self._record(question, replace(question.record, watched=False))

    def _next_read(self) -> float:
        waits = [(question.since, question.state.is_open) for question in self._router.watched]
        last, error = self._router.last_read, self._router.read_error
        if (serving_since := self._commands.serving_since) is not None:
            if last < serving_since:
                return 0.0
            # Where commands come by themselves, only one that went to another host needs a read.
            active = self._commands.last_activity
            if not self.chat.is_pushed_to or last - active < _AFTER_ACTIVITY:
                waits.append((max(active, serving_since), False))
        if not waits:
            return math.inf
        if self._must_read:
            return 0.0
        pause = self.chat.pause
        due = min(max(last, at) + pause(max(0.0, last - at), is_open) for at, is_open in waits)
        if error is None or any(last < since for since, _ in waits):
            return due
        return last + self.chat.pause_after(error, due - last)

    def _redraw_outdated(self) -> float:
        """Returns the seconds until a redraw that failed should be tried again."""
        pause = math.inf
        for question in self._router.watched:
            may_work = question.failure is None or question.failure.retry
            if may_work and self.chat.is_outdated(question):
                try:
                    self._draw(question)
                except ChannelError as error:
                    pause = _REDRAW.pause(at_least=error.after) if error.retry else pause
        return pause

    def _report_trouble(self) -> None:
        if open_ones := [each for each in self._router.watched if each.state.is_open]:
            trouble = self.chat.trouble()
            for question in filter(lambda each: each.reported != trouble, open_ones):
                question.reported = trouble
                self.sink.report(question.record.question_id, self.name, trouble)
