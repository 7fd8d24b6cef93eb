"""Sums up the quiet hours on one card when they end, with a button for each review."""

import contextlib
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from .._core import present
from .._core.daytime import QuietHours
from .._core.errors import UsageError
from .._core.model import Action, Block, Button, Command, Notice, Origin, Outcome, Reply
from .._core.redaction import Redactor
from .._core.runs import Ending, Start
from .._core.text import clip
from .._log import answering, events, layout, reader
from .._log.reader import Entry
from .._runs import cards
from .._runs.registry import Member, WatchedRun
from .._runs.words import say
from .._util import files, records

_LISTED, _OPTIONS = 8, 12
_OFFERED_FOR = 86400.0
_RECHECK = 300.0  # seconds between looks for reviews that were made elsewhere


@dataclass(frozen=True)
class _Night:
    began: float
    ends: float
    language: str
    roots: tuple[str, ...] = ()  # the log folders of the runs that were at work
    is_told: bool = False
    awaiting: tuple[str, ...] = ()  # the ids of the decisions that its card offers for review


class Nights:
    """The watcher's loop calls `step`, and the commands' thread calls `review`."""

    def __init__(
        self,
        path: Path,
        hours: QuietHours,
        runs: Callable[[], list[WatchedRun]],
        send: Callable[[Notice], None],
        redact: Redactor,
    ) -> None:
        self._path, self._hours, self._runs, self._send = path, hours, runs, send
        self._redact, self._lock = redact, threading.RLock()
        self._night, self._next_check = records.read(path, _Night), 0.0

    @property
    def is_busy(self) -> bool:
        return self._night is not None

    @property
    def offers_reviews(self) -> bool:
        return self._night is not None and bool(self._night.awaiting)

    def step(self, members: Iterable[Member], now: float) -> None:
        with self._lock:
            night = self._night
            if night and now >= night.ends and (not night.is_told or now >= self._next_check):
                self._tell(now)
            if (span := self._hours.night_at(now)) is None:
                return
            for process in (
                m.process for m in members if m.is_active or m.process.cards or m.seen.ending
            ):
                if self._night is None or self._night.began < span[0]:
                    self._withdraw()
                    self._night = _Night(*span, process.language)
                if (root := str(Path(process.log).parent)) not in self._night.roots:
                    self._keep(replace(self._night, roots=(*self._night.roots, root)))

    def review(self, command: Command) -> Outcome:
        """`/review ID` offers its options, and `/review ID keep` or `/review ID N` chooses."""
        name, _, choice = " ".join(command.arguments.lower().split()).partition(" ")
        with self._lock:
            night = self._night
            if night is None or (entry := self._find(night, name)) is None:
                return Outcome("invalid", say(night.language if night else "en", "night_no_such"))
            if not choice:
                self._send(self._options_card(entry, f"review {command.id}"))
                return Outcome("accepted", "")
            picks = {str(index + 1): (index,) for index in _safe_picks(entry)}
            if choice != "keep" and choice not in picks:
                return Outcome("invalid", say(night.language, "night_no_option", id=name))
            action: Action = "default" if choice == "keep" else "answer"
            reply = Reply(name, command.channel, action, picks.get(choice), id=command.id)
            try:
                reply = replace(reply, responder=command.responder)
                state = answering.review(entry, reply, time.time(), self._redact)
            except UsageError as error:
                return Outcome("invalid", str(error))
            verdict = present.verdict(state, outside=True)
            if str(command.about).startswith("review "):
                card = self._options_card(entry, str(command.about))
                done = Block("text", text=verdict)
                self._send(replace(card, context=(done,), buttons=(), is_only_update=True))
            self._tell(time.time())
            return Outcome("reviewed", verdict)

    def _find(self, night: _Night, name: str) -> Entry | None:
        runs = (layout.locate(name, Path(root)) for root in night.roots)
        entries = (reader.find(run, name) for run in runs if run and name in night.awaiting)
        return next((entry for entry in entries if entry and entry.state.wants_a_look), None)

    def _tell(self, now: float) -> None:
        night, self._next_check = self._night, now + _RECHECK
        assert night is not None
        if night.is_told and now > night.ends + _OFFERED_FOR:
            return self._withdraw()
        card, awaiting = self._summary(night)
        if card.context and (not night.is_told or awaiting != night.awaiting):
            self._send(replace(card, is_only_update=night.is_told))
        return self._keep(replace(night, is_told=True, awaiting=awaiting) if awaiting else None)

    def _withdraw(self) -> None:
        """Nobody will be listening for its buttons."""
        if self._night is not None and self._night.awaiting:
            self._send(replace(self._summary(self._night)[0], buttons=(), is_only_update=True))
        self._keep(None)

    def _keep(self, night: _Night | None) -> None:
        self._night = night
        if night is None:
            files.remove(self._path)
        else:
            records.write(self._path, night)

    def _summary(self, night: _Night) -> tuple[Notice, tuple[str, ...]]:
        language, folders = night.language, _runs_written_since(night)
        entries = [e for e in reader.entries(folders, _ignore) if _is_of(night, e)]
        awaiting = [entry for entry in entries if entry.state.wants_a_look]
        statuses = Counter(say(language, f"status_{entry.status}") for entry in entries)
        listed = [f"{n}. {_described(entry)}" for n, entry in enumerate(awaiting[:_LISTED], 1)]
        if len(awaiting) > _LISTED:
            listed.append(say(language, "night_more", count=len(awaiting) - _LISTED))
        blocks = (
            Block("text", say(language, "night_runs"), "\n".join(self._run_lines(night, folders))),
            Block(
                "fields",
                say(language, "night_questions"),
                rows=tuple((s, str(n)) for s, n in statuses.items()),
            ),
            Block("text", say(language, "night_reviews"), "\n".join(listed)),
        )
        offered = [
            Button(say(language, key, number=number), f"/review {entry.id}{choice}")
            for number, entry in enumerate(awaiting[:_LISTED], 1)
            for key, choice in (("night_keep", " keep"), ("night_change", ""))
        ]
        text, origin = (
            say(language, "await_review", count=len(awaiting)),
            Origin(socket.gethostname()),
        )
        context = tuple(block for block in blocks if block.text or block.rows)
        key = f"night {origin.host} {self._path.parent.name} {night.ends}"
        card = Notice(
            key, text, night.ends, "info", context, language, origin, tuple(offered), "night"
        )
        return card, tuple(entry.id for entry in awaiting[:_LISTED])

    def _run_lines(self, night: _Night, folders: list[Path]) -> list[str]:
        lines, language = [], night.language
        for log in events.read(folders, _ignore):
            name = next((start.name for start in reversed(log.of(Start))), log.run.path.name)
            for end in (each for each in log.of(Ending) if night.began <= each.at <= night.ends):
                words = filter(None, [say(language, f"run_{end.state}"), end.cause(language)])
                lines.append((not end.is_bad, f"{name}: {', '.join(words)}"))
        for run in (run for run in self._runs() if run.active):
            step = cards.step_text(run.reporter.process.progress)
            words = filter(None, [say(language, f"run_{run.state}"), step])
            lines.append((True, f"{run.name}: {', '.join(words)}"))
        return [line for _, line in sorted(dict.fromkeys(lines), key=lambda each: each[0])][:20]

    def _options_card(self, entry: Entry, key: str) -> Notice:
        question = entry.state.question
        language, name = question.language, entry.id
        labels = {i: question.choices[i].label for i in _safe_picks(entry)[:_OPTIONS]}
        offered = [Button(label, f"/review {name} {index + 1}") for index, label in labels.items()]
        offered.insert(0, Button(say(language, "night_keep_it"), f"/review {name} keep"))
        how = Block("text", text=say(language, "night_other", id=name))
        return Notice(
            key, _described(entry), time.time(), "info", (how,), language, buttons=tuple(offered)
        )


def _safe_picks(entry: Entry) -> list[int]:
    """A correction reaches running code, so no button offers a final answer."""
    question, given = entry.state.question, entry.state.given
    if question.private or question.multiple:
        return []
    others = (i for i in range(len(question.choices)) if not (given and i in given.picks))
    return [index for index in others if not question.is_final(question.pick(index))]


def _described(entry: Entry) -> str:
    text = clip(" ".join(entry.state.question.text.split()), 120)
    return f"{text} {clip(present.outcome(entry.state, outside=True), 160)}"


def _runs_written_since(night: _Night) -> list[Path]:
    found = []
    for run in (run for root in night.roots for run in layout.runs(Path(root))[1:]):
        with contextlib.suppress(OSError):
            journals = [path.stat() for path in run.path.glob("*.jsonl")]
            # In a shared folder, only this user can write in their own runs.
            is_ours = run.path.stat().st_uid == layout.user_folder().stat().st_uid
            if is_ours and any(each.st_mtime >= night.began for each in journals):
                found.append(run.path)
    return found


def _is_of(night: _Night, entry: Entry) -> bool:
    state = entry.state
    settled = state.decision.at if state.decision else night.ends
    return state.question.asked_at <= night.ends and settled >= night.began


def _ignore(warning: str) -> None:
    """A damaged line is for `hitl review` to tell of."""
