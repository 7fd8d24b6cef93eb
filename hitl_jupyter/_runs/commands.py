"""Takes the chat's commands for runs, and keeps the cards that offer them truthful."""

import math
import os
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._core.errors import UsageError
from .._core.model import Block, Button, Command, Notice, Outcome
from .._core.text import clip
from .._log import reader
from .._log.mail import Letter
from . import cards, control
from .registry import WatchedRun
from .words import say

NAMES = ("status", "set", "pause", "resume", "stop", "pending", "help", "wait", "interrupt", "kill")
_PATIENCE = 1.2  # seconds; a phone waits three for a word on its tap
_CONFIRM_WITHIN, _OLDEST = 300.0, 600.0
_LISTED, _KEPT = 15, 200
_NOTHING = Outcome("accepted", "")  # a card is the response


@dataclass(frozen=True)
class _FirstTap:
    command: str
    run_key: str
    responder: str | None
    alive_at: float | None  # for a stalled run: the approval does not cover one that moves again
    until: float


class RunCommands:
    """One thread calls it with commands, and another may call the rest."""

    def __init__(
        self, runs: Callable[[], list[WatchedRun]], send: Callable[[Notice], object]
    ) -> None:
        """`runs` gives those that this chat may see."""
        self._runs, self._send = runs, send
        self._language = "en"
        self._offering: dict[str, Notice] = {}  # the cards that have buttons, by key
        self._first_taps: dict[str, _FirstTap] = {}  # by the word that confirms each
        self._awaited: dict[Letter, tuple[WatchedRun, Command]] = {}
        self._drawing = threading.Lock()  # or a slow picture could bring back an older state

    def __call__(self, command: Command) -> Outcome:
        runs = self._runs()
        self._language = runs[-1].language if runs else self._language
        try:
            # It was held up, or went to another host, and the person has long moved on.
            if time.time() - (command.at or math.inf) > _OLDEST:
                raise UsageError(self._say("came_late", name=command.name))
            if command.name == "help":
                return Outcome("accepted", self._say("help"))
            if command.name == "pending":
                return Outcome("accepted", "\n".join(self._pending(runs)))
            return self._on_runs(command, [run for run in runs if run.active])
        except UsageError as refusal:
            return Outcome("invalid", str(refusal))

    def show(self, notice: Notice) -> None:
        self._offering.pop(notice.key, None)
        if notice.buttons:
            self._offering[notice.key] = notice
        for key in list(self._offering)[:-_KEPT]:
            self._offering.pop(key, None)
        self._send(notice)

    def shown(self, key: str) -> Notice | None:
        return self._offering.get(key)

    def follow_up(self, live: Collection[str]) -> None:
        """Tell of the orders that have landed since, and take the buttons off ended runs' cards.

        `live` has the keys of the processes that are at work.
        """
        for letter, (run, command) in list(self._awaited.items()):
            outcome = letter.response()
            if outcome or not any(key in live for key in run.keys):
                del self._awaited[letter]
                text = f"{run.name}: {outcome.message if outcome else self._say('too_late')}"
                key = cards.key_for("confirm", run.key, letter.path.name)
                self.show(Notice(key, text, time.time(), "info", (), run.language, run.origin))
                self._redraw_status(command, run.key)
        for key, notice in list(self._offering.items()):
            if (run_key := cards.run_key_in(key)) and run_key not in live:
                note = Block("text", text=say(notice.language, "has_ended_since"))
                ended = replace(notice, context=(note, *notice.context), buttons=(), state=None)
                self.show(replace(ended, level="info", is_only_update=True))

    @property
    def is_awaiting(self) -> bool:
        return bool(self._awaited)

    def _on_runs(self, command: Command, live: list[WatchedRun]) -> Outcome:
        if command.name in ("interrupt", "kill") and " sure-" in command.arguments:
            return self._second_tap(command, live)
        runs, rest = self._meant(command, live)
        if command.name == "status":
            for run in runs:
                self._draw_status(command, run.key)
            return _NOTHING
        if len(runs) > 1:
            return self._ask_which(command, runs, rest)
        run = runs[0]
        if command.name in ("interrupt", "kill"):
            return self._first_tap(command, run)
        if command.name == "wait":
            if run.state != "stalled":
                raise UsageError(self._say("not_stalled", name=run.name))
            control.request(run, "wait")
            return Outcome("accepted", self._say("will_wait", name=run.name))
        return self._order(command, run, rest)

    def _meant(self, command: Command, live: list[WatchedRun]) -> tuple[list[WatchedRun], str]:
        """The runs that it may be for, and its arguments without a run's name."""
        words = [word for word in command.arguments.split() if word != "--run"]
        splits = [(words[:n], words[n:]) for n in range(min(len(words), 12), 0, -1)]
        splits += [(words[n:], words[:n]) for n in range(max(1, len(words) - 12), len(words))]
        runs, rest = live, " ".join(words)
        for name, others in ((" ".join(a), " ".join(b)) for a, b in splits):
            fits = control.SETTING.fullmatch(others) if command.name == "set" else not others
            if fits and (found := control.named(live, name)):
                runs, rest = found, others
                break
        else:
            if quoted := cards.run_key_in(command.about):
                runs = [run for run in live if quoted in run.keys]
            if (quoted and not runs) or (command.is_tap and words):
                raise UsageError(self._say("has_ended"))
        if not runs:
            raise UsageError(self._say("no_runs", host=socket.gethostname()))
        if rest and command.name != "set":
            names = ", ".join(run.name for run in live)
            raise UsageError(self._say("no_such_run", name=clip(rest, 60), names=names))
        if not (runs := [run for run in runs if run.steered_since <= (command.at or time.time())]):
            raise UsageError(self._say("too_old"))
        return runs, rest

    def _ask_which(self, command: Command, runs: list[WatchedRun], rest: str) -> Outcome:
        rest, names = clip(rest, 1100), [run.name for run in runs]
        text = self._say("which_run", command=f"/{command.name} {rest}".strip())
        offered = tuple(
            Button(
                run.name if names.count(run.name) == 1 else f"{run.name} ({run.key})",
                f"/{command.name} {run.key} {rest}".strip(),
            )
            for run in runs
        )
        key, now = f"which {command.id}", time.time()
        self._send(Notice(key, text, now, language=self._language, buttons=offered))
        return _NOTHING

    def _order(self, command: Command, run: WatchedRun, rest: str) -> Outcome:
        try:
            order = control.order_for(run, command.name, rest, command.responder, command.channel)
        except control.CannotStop as why:
            key = cards.key_for("confirm", run.key, command.id)
            self.show(self._offer(run, key, str(why), cards.buttons(run, "interrupt")))
            return _NOTHING
        letter = control.give(run, order)
        if (outcome := control.response(letter, _PATIENCE)) is None:
            self._awaited[letter] = run, command
            return Outcome("forwarded", self._say("will_land", run=run.name))
        self._redraw_status(command, run.key)
        return replace(outcome, message=f"{run.name}: {outcome.message}")

    def _first_tap(self, command: Command, run: WatchedRun) -> Outcome:
        if command.anonymous:  # it may be a model's
            raise UsageError(self._say("needs_a_person"))
        word, until = f"sure-{os.urandom(3).hex()}", time.monotonic() + _CONFIRM_WITHIN
        alive_at = run.alive_at if run.state == "stalled" else None
        self._first_taps[word] = _FirstTap(
            command.name, run.key, command.responder, alive_at, until
        )
        label = self._say("sure", label=self._say(f"do_{command.name}"))
        sure = Button(label, f"/{command.name} {run.key} {word}", is_second_tap=True)
        text = self._say(f"sure_{command.name}", name=run.name)
        if command.is_tap and (card := self.shown(command.about or "")):
            kept = tuple(each for each in card.buttons if not each.is_second_tap)
            self.show(replace(card, buttons=(*kept, sure)))
            return Outcome("armed", text)
        self.show(self._offer(run, cards.key_for("confirm", run.key, command.id), text, (sure,)))
        return _NOTHING

    def _second_tap(self, command: Command, live: list[WatchedRun]) -> Outcome:
        first = self._first_taps.get(word := command.arguments.split()[-1].lower())
        run = next((run for run in live if first and first.run_key in run.keys), None)
        if not (
            first
            and run
            and (first.command, first.responder) == (command.name, command.responder)
            and first.alive_at in (None, run.alive_at)
            and time.monotonic() < first.until
        ):
            raise UsageError(self._say("sure_expired"))
        del self._first_taps[word]
        kind: Any = command.name
        is_sent = control.request(run, kind)
        text = self._say(f"sent_{kind}" if is_sent else "cannot_signal", name=run.name)
        if card := self.shown(command.about or ""):
            kept = tuple(each for each in card.buttons if not each.is_second_tap)
            self.show(
                replace(card, text=card.text if kept else text, buttons=kept, is_only_update=True)
            )
        return Outcome("accepted" if is_sent else "invalid", text)

    def _offer(self, run: WatchedRun, key: str, text: str, offered: tuple[Button, ...]) -> Notice:
        return Notice(
            key, text, time.time(), "info", (), run.language, run.origin, offered, run.state
        )

    def _redraw_status(self, command: Command, run_key: str) -> None:
        if command.is_tap and str(command.about).startswith("status "):
            self._draw_status(command, run_key, after=0.3)  # for the other ranks to show it too

    def _draw_status(self, command: Command, run_key: str, after: float = 0.0) -> None:
        tapped = command.about if command.is_tap else None

        def draw() -> None:
            key = tapped or cards.key_for("status", run_key, command.id)
            with self._drawing:
                for run in self._runs():
                    if run_key in run.keys and run.active:
                        self.show(replace(cards.status(run, key), is_only_update=bool(after)))

        timer = threading.Timer(after, draw)  # a picture must not hold up the next command
        timer.daemon = True
        timer.start()

    def _pending(self, runs: list[WatchedRun]) -> Iterator[str]:
        roots = {Path(each.process.log).parent for run in runs for each in run.members}
        entries = reader.entries(roots, lambda warning: None, private=False)
        asked = [entry.state.question for entry in entries if entry.status == "pending"]
        for question in asked[:_LISTED]:
            origin = "" if question.private else question.origin.name or question.origin.source
            text = clip(" ".join(question.text.split()), 80)
            yield f"{question.id}: {text}" + (f" ({origin})" if origin else "")
        if not 0 < len(asked) <= _LISTED:
            yield self._say("and_more" if asked else "no_questions", count=len(asked) - _LISTED)
        yield self._say("await_review", count=sum(entry.state.wants_a_look for entry in entries))

    def _say(self, key: str, **words: object) -> str:
        return say(self._language, key, **words)
