"""Tells when a run has gone quiet, with where it is stuck, and when it moves again."""

import contextlib
import math
import time
from dataclasses import replace

from .._core import life
from .._core.life import Life, Sight
from .._core.model import Block
from .._core.redaction import Redactor
from .._core.runs import Stall
from .._core.times import span
from .._log import lease
from .._runs import cards, control, gil, incidents, stacks, traces
from .._runs.commands import RunCommands
from .._runs.record import Request
from .._runs.registry import Member, WatchedRun
from .._runs.words import say
from .._util import files, records

_WHILE_STALLED = 1.0  # seconds between looks
_DUMP_TIME = 0.5


def check(run: WatchedRun, woke_at: float, commands: RunCommands, redact: Redactor) -> float:
    """Returns the seconds until the run should be looked at again."""
    now, sight = time.monotonic(), _sight(run, woke_at)
    seen = next((m.seen for m in run.members if m.seen.life.stalled_at is not None), run.lead.seen)
    before, key = seen.life, seen.stall_card
    after, news = life.step(before, sight, now)
    if key and (news == "moved" or (news == "stalled" and before.is_put_off)):
        _close(run, key, now - before.alive_at, commands, is_over=news == "moved")
    if news == "stalled":
        key = _tell(run, now - sight.alive_at, after, before, commands, redact)
    elif news == "put_off" and key and (card := commands.shown(key)):
        text = say(
            run.language, "put_off", name=run.name, length=span(sight.limit or 0, run.language)
        )
        offered = cards.buttons(run, "interrupt", "kill")
        commands.show(replace(card, text=text, buttons=offered, is_only_update=True))
    for member in run.members if news else ():
        member.seen.life, member.seen.stall_card = after, None if news == "moved" else key
        records.write(member.folder.seen, member.seen)
    leaving = (each.must_be_gone_by for each in run.members if not each.is_active)
    pause = min([life.due(after, sight), *leaving]) - now
    return min(pause, math.inf if after.stalled_at is None else _WHILE_STALLED)


def _sight(run: WatchedRun, woke_at: float) -> Sight:
    processes = [member.process for member in run.active]
    limits = [each.limit for each in processes if each.has_own_limit][:1]
    usual = [*processes, *(member.process for member in run.members if member.was_lost)]
    limits = limits or [max((each.limit or 0 for each in usual), default=0) or None]
    request = records.read(run.active[0].folder.request, Request) if processes else None
    waited_at = request.at if request and request.kind == "wait" else 0.0
    is_running = {each.phase for each in processes} == {"running"}
    return Sight(is_running, run.alive_at, limits[0], waited_at, woke_at)


def _tell(
    run: WatchedRun,
    quiet: float,
    stalled: Life,
    before: Life,
    commands: RunCommands,
    redact: Redactor,
) -> str | None:
    member, now = run.reporter, time.time()
    process, language = member.process, run.language
    is_suspended = any(lease.is_suspended(each.process.pid) for each in run.active)
    stack, is_current = _stack(member, redact)
    title = say(language, "stuck_at" if is_current else "last_seen_at")
    where = [Block("code", title, stack)] if stack else cards.cell_block(process)
    with contextlib.suppress(OSError):
        line = stack.rpartition("\n    ")[2] if "\n    " in stack else ""
        member.log.append(Stall(now, quiet, process.progress.step, line.partition("\n")[0]), where)
    # The other ranks hang because one has died, or their nodes' watchers see the same stall.
    if process.rank is not None and not before.is_put_off:
        has_lost_one = incidents.has_ended(process, run.root)
        if has_lost_one or not incidents.claim(process, run.root, "stall", now - quiet, now, quiet):
            return None
    # The same after a restart of the watcher, so that the chat sees a repeat.
    key = cards.key_for("stall", run.key, f"{stalled.alive_at} {before.stalled_at}")
    hint = "is_suspended" if is_suspended else "is_leaving" if process.is_leaving else ""
    note = hint and say(language, hint)
    commands.show(cards.stall(run, key, quiet, where, note))
    return key


def _close(run: WatchedRun, key: str, quiet: float, commands: RunCommands, is_over: bool) -> None:
    process, language = replace(run.lead.process, origin=run.origin), run.language
    ending = run.ending
    if ending is not None and not ending.is_news:
        commands.show(replace(cards.ending(process, run.name, ending, (), key), level="info"))
        return
    # A bad ending has a card of its own, which makes a sound, and so has a further stall.
    has_moved = is_over and ending is None
    words = {"name": run.name, "length": span(quiet, language)}
    text = say(language, "moved" if has_moved else "was_stalled", **words)
    progress = cards.progress_block(run.reporter.process.progress, None, language)
    card = cards.about(process, key, "running" if has_moved else "stalled", text, progress)
    commands.show(replace(card, level="info", is_only_update=not has_moved))


def _is_safe_to_dump(member: Member) -> bool:
    """faulthandler reads the frames of other threads, and can crash if those are running Python."""
    process = member.process
    is_held = process.dump_thread and gil.is_held(member.folder.probe)
    return bool(is_held) and not lease.is_suspended(process.pid)


def _stack(member: Member, redact: Redactor) -> tuple[str, bool]:
    """Its stack, and whether that is how it stands now."""
    process, path = member.process, member.folder.stack
    if process.written_at - process.alive_at > (process.limit or 0) / 2:
        age = time.monotonic() - process.written_at
        if age < 2 * life.report_every(process.limit) + 0.2:
            return process.stack, True
    if process.stack and traces.DUMP_SIGNAL and _is_safe_to_dump(member):
        path.write_bytes(b"")  # the same file, which the process holds open
        control.send_signal(member, traces.DUMP_SIGNAL, process.dump_thread)
        end, dump = time.monotonic() + _DUMP_TIME, b""
        while time.monotonic() < end:
            time.sleep(0.05)
            if dump == (dump := files.end_of(path, 200_000)) and dump:
                break
        if stack := stacks.as_text(stacks.in_dump(dump.decode(errors="replace"), process.code)):
            return redact(stack), True
    return process.stack, False
