"""Watches the runs of one user on one host, for one chat. All its state is on disk."""

import contextlib
import logging
import math
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import filelock

from .. import _transports
from .._config import Settings
from .._core.daytime import read_quiet_hours
from .._core.model import Command, Json, Notice, Outcome
from .._core.redaction import Redactor, secrets_in
from .._core.runs import Ending
from .._desk.clock import Clock
from .._desk.desk import Desk
from .._log import layout, lease, reader
from .._log.layout import RunFolder
from .._log.store import Store
from .._runs import commands, launcher, registry, traces
from .._runs.folders import WatcherFolder
from .._runs.registry import Member, WatchedRun
from .._runs.words import say
from .._transports.relay.spool import Report, Request
from .._util import files, records
from . import endings, leases, stalls
from .exits import Exits
from .heartbeat import Heartbeat
from .night import Nights
from .relay import Relay

_log = logging.getLogger("hitl_jupyter")
_LOOK = 0.3  # seconds between looks for news
_HELD_UP = 2.0  # a look that comes this late was held up, perhaps together with the runs
_LINGER = 10.0  # with nothing to do; long enough for a kernel's restart
_CARD_LASTS = 86400.0
_QUICK_CELL, _STILL_LISTENS = 2.0, 60.0
_AFTER_SIGTERM = 2.0  # for the runs to end of the same cause
_TAKE_OVER = 3.0  # seconds for another rank on this node to take over a collective question
_MOST_MEMBERS = 64
_LONGEST_LOG = 1_000_000


def serve(path: Path, needs: dict[str, Json]) -> None:
    folder, lock = WatcherFolder(path), filelock.FileLock(path / "lock", mode=0o600)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    while True:
        try:
            lock.acquire(timeout=0.2)
        except filelock.Timeout:
            return
        try:
            was_asked = Watcher(folder, launcher.settings_from(needs)).run()
        finally:
            lock.release()
        # A run that came while it was leaving has started no other, and may have died since.
        if was_asked or not files.names(folder.news):
            return


class Watcher:
    def __init__(self, folder: WatcherFolder, settings: Settings) -> None:
        self._folder, self._spool = folder, folder.spool
        self._lock_file = folder.lock.stat()
        files.remove(folder.stop)
        self._spool.mark_alive()
        files.remove(folder.starting)
        self._redact = Redactor([*secrets_in(os.environ), *settings.secrets])
        self._members: dict[str, Member] = {}
        self._due: dict[str, float] = {}  # when to look at each group again
        self._exits, self._woke_at = Exits(), 0.0
        self._terminated_at: float | None = None
        signal.signal(signal.SIGTERM, self._on_sigterm)
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        for name in folder.told_of():
            self._take(name)  # before anything slow, since a run may be waiting for this
        self._transport = transport = _transports.of(settings)
        self._channels = _transports.build(settings, _log.warning)
        store = Store(folder.path / "log", "watcher", None, _log.warning)
        self._desk = Desk(store, Clock(), lambda: self._redact, lambda entry: None)
        self._relay = Relay(self._spool, self._desk, self._channels, _say, _CARD_LASTS)
        self._commands = commands.RunCommands(self._runs, self._send)
        self._heartbeat = Heartbeat(settings.heartbeat_url) if settings.heartbeat_url else None
        hours = read_quiet_hours(settings.quiet_hours) if self._channels else None
        self._nights = None
        if hours is not None and not transport.uses_own_streams:
            self._nights = Nights(folder.night, hours, self._runs, self._send, self._redact)
        self._can_listen = transport.is_two_way and not transport.uses_own_streams
        self._listens_until = self._next_renewal = self._next_follow_up = 0.0
        self._is_listening = False

    def run(self) -> bool:
        """Until there is nothing to do, or it is asked to leave. Returns whether it was asked."""
        linger = 0.0 if self._transport.uses_own_streams else _LINGER
        leave_at, last = math.inf, time.monotonic()
        try:
            while not self._must_leave():
                gone = self._exits.wait(_LOOK)
                if (now := time.monotonic()) - last > _HELD_UP:
                    self._woke_at = now
                with _guarded():
                    self._look(gone, now)
                last = time.monotonic()
                leave_at = math.inf if self._is_needed() else min(leave_at, last + linger)
                if last >= leave_at:
                    return False
            return True
        finally:
            self._relay.close()
            self._desk.close()
            with _guarded():
                if self._has_the_lock():
                    shutil.rmtree(self._desk.store.root, ignore_errors=True)
                registry.prune()

    def _on_sigterm(self, number: int, frame: object) -> None:
        self._terminated_at = self._terminated_at or time.monotonic()

    def _must_leave(self) -> bool:
        if self._terminated_at is not None:
            waited = time.monotonic() - self._terminated_at
            is_done = self._spool.is_empty() and not (self._heartbeat and self._heartbeat.is_busy)
            is_over = waited > _AFTER_SIGTERM + 2 * _LOOK or not self._members
            return (is_done and is_over) or waited > 15
        return files.exists(self._folder.stop) or not self._has_the_lock()

    def _has_the_lock(self) -> bool:
        """Once its folder has been removed, the one in that place is another watcher's."""
        try:
            return os.path.samestat(self._folder.lock.stat(), self._lock_file)
        except OSError:
            return False

    def _is_needed(self) -> bool:
        is_pinging = self._heartbeat is not None and self._heartbeat.is_busy
        has_a_night = self._nights is not None and self._nights.is_busy
        return bool(self._members) or is_pinging or has_a_night or self._relay.is_busy

    def _look(self, gone: dict[str, int | None], now: float) -> None:
        for name in files.names(self._folder.news):
            self._take(name)
        for name, returncode in gone.items():
            with _guarded():
                self._exited(name, returncode)
        if self._terminated_at is not None and now - self._terminated_at > _AFTER_SIGTERM:
            self._tell_of_terminated()
        if self._nights and (gone or now >= self._next_follow_up):
            with _guarded():
                self._nights.step(self._members.values(), time.time())
        for group in [group for group, due in self._due.items() if due <= now]:
            self._due[group] = now + 5  # should it fail
            with _guarded():
                self._check(group)
        if now >= self._next_renewal:
            self._next_renewal = now + lease.EXPIRY / 4
            self._renew()
        if now >= self._next_follow_up:
            self._next_follow_up = now + (_LOOK if self._commands.is_awaiting else 2.0)
            self._commands.follow_up({m.process.key for m in self._members.values() if m.is_active})
            self._listen_if_useful(now)
            if self._heartbeat is not None:
                self._heartbeat.beat(any(_is_alive(each) for each in self._members.values()))
        self._relay.step()

    def _take(self, name: str) -> None:
        known = self._members.get(name)
        first = known or registry.read(name, is_alive=True)
        if first and not known:  # before it is taken, since the run then goes on and may die
            self._exits.add(name, first.process.owner, first.folder.record)
        self._folder.take(name)
        member = first and registry.read(name, is_alive=first.is_alive)
        if member is None or member.watcher != self._folder:
            self._forget(name)
            return
        self._members[name], self._due[member.process.group] = member, 0.0
        if known is None:
            self._next_follow_up = 0.0
        if (known and known.process.phase == "idle") != (member.process.phase == "idle") or (
            member.process.is_asked_for != bool(known and known.process.is_asked_for)
        ):
            self._next_follow_up = 0.0
            leases.renew(member)

    def _exited(self, name: str, returncode: int | None) -> None:
        if name in self._members and (member := registry.read(name, is_alive=False)):
            self._members[name], self._due[member.process.group] = member, 0.0
            endings.record_exit(member, returncode, self._redact)
        else:
            self._forget(name)

    def _tell_of_terminated(self) -> None:
        """The whole job is being ended, so a run that is still saving its work has no later."""
        for member in self._members.values():
            exit = traces.completed(traces.exit_of(None), member.folder, member.process)
            if member.is_active and exit.was_terminated:
                endings.record_exit(member, -signal.SIGTERM, self._redact)
                self._due[member.process.group] = 0.0

    def _check(self, group: str) -> None:
        names = [name for name, each in self._members.items() if each.process.group == group]
        for name in names:
            if member := registry.read(name, is_alive=self._members[name].is_alive):
                self._members[name] = member
            else:  # its folder has been removed
                self._forget(name)
        pause = math.inf
        for run in registry.joined(filter(None, map(self._members.get, names))):
            hurry = self._terminated_at is not None
            until_told = endings.settle(run, self._tell, hurry)
            pause = min(
                pause, until_told, stalls.check(run, self._woke_at, self._commands, self._redact)
            )
            if math.isinf(until_told):
                self._finish_with(run)
        self._due[group] = time.monotonic() + pause
        if not any(name in self._members for name in names):
            del self._due[group]

    def _finish_with(self, run: WatchedRun) -> None:
        for member in (each for each in run.members if not each.is_active):
            process, name = member.process, member.folder.path.name
            leases.renew(member)
            if not member.is_alive:
                self._take_over_cards(member)
            if member.is_alive and (process.kind != "kernel" or process.cards or _is_alive(member)):
                continue
            # The others' cards may need what it knew, but a sweep has too many to keep.
            is_needed = process.kind != "worker" or member.was_lost
            if run.active and is_needed and len(run.members) <= _MOST_MEMBERS:
                continue
            self._forget(name)
            if not (member.is_worth_listing or member.is_alive) or process.kind == "worker":
                shutil.rmtree(member.folder.path, ignore_errors=True)

    def _tell(self, ending: Ending, notice: Notice | None) -> None:
        if notice is not None:
            self._send(notice)
        if self._heartbeat is not None and (notice is not None or ending.state == "finished"):
            self._heartbeat.ended(is_bad=ending.is_news)

    def _take_over_cards(self, member: Member) -> None:
        """Close its open cards, and keep the provisional ones answerable."""
        transport, cards = self._transport, member.process.cards
        if member.seen.has_left_cards or transport.is_relayed or not (cards and self._channels):
            return
        for name, folder in cards.items():
            entry = reader.find(RunFolder(Path(folder)), name)
            if entry is None or entry.status == "pending":
                continue
            if entry.abandoned or self._can_listen:
                # Any process of this user's can then place a tap on it.
                writer = layout.writer_of(name)
                files.write_json(layout.index_entry(writer), {"folder": folder}, sync=False)
                records.write(self._spool.reports / name, Report(tried=True))
                wait = _TAKE_OVER if entry.abandoned and entry.state.question.collective else 0
                request = Request(folder, settled=True, not_before=time.time() + wait)
                records.write(self._spool.requests / name, request)
        member.seen.has_left_cards = True
        records.write(member.folder.seen, member.seen)

    def _listen_if_useful(self, now: float) -> None:
        """Not all the time, since a connection draws taps away from other hosts."""
        for process in (each.process for each in self._members.values() if _is_alive(each)):
            is_busy = process.phase != "idle" and time.time() - process.began > _QUICK_CELL
            if is_busy or process.is_steered:
                self._listens_until = now + _STILL_LISTENS
        has_buttons = self._relay.has_cards or bool(self._nights and self._nights.offers_reviews)
        should = self._can_listen and (now < self._listens_until or has_buttons)
        if should != self._is_listening:
            self._is_listening = should
            # A run can be told something before this process has connected.
            began = min((each.process.began for each in self._members.values()), default=math.inf)
            since = min(time.time(), max(began, time.time() - _STILL_LISTENS))
            self._relay.serve((*commands.NAMES, "review") if should else (), self._obey, since)

    def _obey(self, command: Command) -> Outcome:
        if command.name != "review":
            return self._commands(command)
        return (
            self._nights.review(command)
            if self._nights
            else Outcome("invalid", say("en", "night_no_such"))
        )

    def _renew(self) -> None:
        for member in filter(lambda each: each.is_active, self._members.values()):
            leases.renew(member)
        with contextlib.suppress(OSError):
            if self._folder.errors.stat().st_size > _LONGEST_LOG:
                self._folder.errors.write_bytes(b"")

    def _runs(self) -> list[WatchedRun]:
        """For any thread."""
        known = list(self._members.items())
        found = (registry.read(name, is_alive=member.is_alive) for name, member in known)
        return registry.joined(filter(None, found))

    def _send(self, notice: Notice) -> None:
        if self._channels:
            self._spool.put(notice)

    def _forget(self, name: str) -> None:
        self._members.pop(name, None)
        self._exits.forget(name)
        files.remove(self._folder.members / name)


def _is_alive(member: Member) -> bool:
    """A script that is leaving with a status that it cannot know has yet to be judged."""
    has_left = member.process.is_leaving and member.process.phase == "idle"
    return member.is_alive and (member.is_active or not member.seen.is_told) and not has_left


def _say(text: str) -> None:
    if not text.endswith(": sent"):
        _log.warning("%s", text)


@contextlib.contextmanager
def _guarded() -> Iterator[None]:
    """One run's fault must not end the watch on the others."""
    try:
        yield
    except Exception:
        _log.exception("an error, after which the watcher goes on")
