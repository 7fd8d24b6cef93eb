"""What happened to one run, in words, for the review, the report and the log."""

import base64
import functools
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from .._core import charts, present
from .._core.model import Block, Json
from .._core.runs import Change, Ending, Note, Progress, Stall
from .._core.text import clip
from .._core.times import span, wall
from .._core.words import channel_name, say
from .runs import Logged, Record, Shown

T = TypeVar("T")
_MOST = 6  # of each kind of thing, in a review
_ALL = 10**9


@dataclass(frozen=True)
class Incident:
    """An ending or a stall."""

    status: str
    label: str
    text: str
    facts: str = ""
    code: str = ""
    details: tuple[Block, ...] = ()  # these may hold the user's data


@dataclass(frozen=True)
class Listing:
    title: str
    rows: list[tuple[str, str]]  # when, and what


class RunDescription:
    def __init__(
        self, shown: Shown, language: str, most: int = _MOST, *, details: bool = True
    ) -> None:
        self.record, self._brief, self._language = shown.record, shown.only_failures, language
        self._most = _ALL if shown.whole else most
        self._say = functools.partial(say, language)
        self._has_details, self._left_out = details, 0
        self._changes = [] if self._brief else [each.event for each in self.record.of(Change)]
        notes = [] if self._brief else [each.event for each in self.record.of(Note)]
        self.incidents = self._incidents()
        changes = self._few(sorted(self._changes, key=charts.precedence))
        listings = {
            "changes": [
                (c.at, change_line(c, language)) for c in sorted(changes, key=lambda c: c.at)
            ],
            "notices": [(n.at, clip(n.text, 50 * self._most)) for n in self._few(notes)],
        }
        self.listings = [
            Listing(self._say(f"story_{name}"), _dated(rows))
            for name, rows in listings.items()
            if rows
        ]
        # The first metrics are kept, since the one that matters most is usually given first.
        names = [] if self._brief else self._few(list(self.record.curves)[::-1])[::-1]
        self._curves = {name: self.record.curves[name] for name in names}
        command = f"hitl review --all --run {shlex.quote(self.record.id)}"
        more = self._say("story_more", count=self._left_out, command=command)
        self.more = more if self._left_out else ""

    def pictures(self) -> list[tuple[str, str]]:
        """Each metric's name, and its chart as a data URI."""
        pictures = []
        for name, points in self._curves.items():
            svg = charts.as_svg(name, points, self._changes, self._language).encode()
            pictures.append((name, f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"))
        return pictures

    def sparklines(self) -> list[str]:
        """The names follow the curves, so that the marks line up in any script."""
        lines = []
        for name, points in self._curves.items():
            ends = " → ".join(charts.number(value) for _, value in [points[0], *points[1:][-1:]])
            lines.append(f"{charts.sparkline(points)}  {_one_line(name)} {ends}")
            if marks := charts.sparkline_marks(points, self._changes):
                lines.append(marks)
        return lines

    def as_text(self) -> str:
        body = []
        for incident in self.incidents:
            details = present.context_lines(list(map(self._folded, incident.details)))
            under = filter(None, [incident.facts, *incident.code.splitlines(), *details])
            body += [f"{incident.label.upper()}  {incident.text}", *(f"  {u}" for u in under)]
        body += self.sparklines()
        for listing in self.listings:
            body.append(listing.title)
            body += [f"  {when}  {_one_line(what)}" for when, what in listing.rows]
        title = self._say("report_title", run=self.record.id)
        heading = f"{title}  {_one_line(self.record.name)}"
        lines = [heading, *(f"  {line}" for line in [*body, self.more] if line)]
        return present.printable("\n".join(line.rstrip() for line in lines))

    def _few(self, items: Sequence[T]) -> Sequence[T]:
        self._left_out += max(0, len(items) - self._most)
        return items[-self._most :]

    def _folded(self, block: Block) -> Block:
        """A terminal cannot fold, so it gets both ends."""
        lines = [clip(line, 50 * self._most) for line in block.text.strip("\n").splitlines()]
        if len(lines) > self._most + 3:
            lines[2 : -self._most] = ["…"]
        return replace(block, text="\n".join(lines))

    def _incidents(self) -> list[Incident]:
        """Deaths and failures, other endings, then stalls. The newest of each is first."""
        endings = sorted(self.record.of(Ending), key=lambda each: each.event.is_bad)
        if self._brief:
            return [self._ending(e) for e in self._few([e for e in endings if e.event.is_bad])][
                ::-1
            ]
        incidents = list(map(self._ending, self._few(endings)))[::-1]
        started = self.record.starts[-1].at if self.record.starts else None
        if started and all(each.event.at < started for each in endings):
            words = self._say("story_unended"), self._say("story_started", time=wall(started))
            incidents.append(Incident("unended", *words))
        return incidents + list(map(self._stall, self._few(self.record.of(Stall))))[::-1]

    def _ending(self, logged: Logged[Ending]) -> Incident:
        ending = logged.event
        took = span(ending.at - ending.began, self._language)
        facts = [
            "" if ending.cell is None else self._say("story_cell", cell=ending.cell),
            self._say("story_after", time=took) if ending.began else "",
            *self._progress(ending.progress),
        ]
        return self._incident(logged, ending.state, _cause(ending, self._language), facts)

    def _stall(self, logged: Logged[Stall]) -> Incident:
        text = self._say("story_quiet", time=span(logged.event.quiet, self._language))
        return self._incident(logged, "stalled", text, self._progress(Progress(logged.event.step)))

    def _incident(
        self, logged: Logged[Ending] | Logged[Stall], status: str, text: str, facts: list[str]
    ) -> Incident:
        event, count = logged.event, len(logged.logs)
        ranks = self._say("story_processes", count=count) if count > 1 else ""
        about = " · ".join(filter(None, [wall(event.at), *facts, ranks]))
        kept = (log.details(event) for log in logged.logs if self._has_details)
        details = next(filter(None, kept), ())
        label, text = self._say(f"run_{status}"), _one_line(text[:1].upper() + text[1:])
        return Incident(status, label, text, _one_line(about), event.line, details)

    def _progress(self, progress: Progress) -> list[str]:
        facts = []
        if progress.step is not None:
            counts = (charts.step_text(n) for n in (progress.step, progress.total) if n is not None)
            facts.append(self._say("story_step", step="/".join(counts)))
        for name, value in list(progress.metrics.items())[:_MOST]:
            facts.append(f"{name} {charts.number(value) if isinstance(value, float) else value}")
        return facts


def change_line(change: Change, language: str) -> str:
    """What changed, at which step, and by whom."""
    what = charts.change_label(change, language)
    if change.kind == "set":
        before = "" if change.before is None else f" {_value(change.before)}"
        what = f"{change.name}{before} → {_value(change.value)}"
    if change.channel in ("code", "replay"):
        who = say(language, f"story_by_{change.channel}")
    elif change.channel:
        key = "story_by_person" if change.by else "story_by_someone"
        who = say(language, key, who=change.by, channel=channel_name(language, change.channel))
    else:
        who = change.by or ""
    step = "" if change.step is None else charts.step_text(change.step)
    return " · ".join(filter(None, [what, step and say(language, "story_step", step=step), who]))


def ending_line(record: Record, ending: Ending, language: str) -> str:
    """For the foot of the log's table."""
    cell = "" if ending.cell is None else say(language, "story_cell", cell=ending.cell)
    state, cause = say(language, f"run_{ending.state}"), _cause(ending, language)
    cells = wall(ending.at), record.id, record.name, cell, f"{state}: {cause}" if cause else state
    return present.printable("  ".join(filter(None, map(_one_line, cells))))


def _cause(ending: Ending, language: str) -> str:
    cause = ending.cause(language) or ""
    names_who = ending.reason in ("asked", "killed") and ending.what
    return f"{cause} ({ending.what})" if names_who else cause


def _dated(rows: Sequence[tuple[float, str]]) -> list[tuple[str, str]]:
    return [(datetime.fromtimestamp(at).strftime("%m-%d %H:%M"), what) for at, what in rows]


def _value(value: Json) -> str:
    return clip(f"{value:.12g}" if isinstance(value, float) else str(value), 80)


def _one_line(text: str) -> str:
    return " ".join(text.split())
