"""A long log, of which only the runs that are asked for are parsed.

A run's folder is summed up in its cache if its journals alone tell all: no line is damaged, every
question is decided, none is private, and no other folder has lines of the same writers. All other
folders are parsed every time, and together.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from . import cache, layout, reader, search
from .layout import RunFolder
from .reader import Entry, Order, Warn


class Outline(NamedTuple):
    """What is known of a run's questions without them."""

    run: str
    first: Order
    last: Order
    has_asked: bool  # earlier releases logged the answers of `testing.answers` too
    needs_a_look: bool


class _Summary(NamedTuple):
    writers: list[str]
    outlines: list[Outline]
    takings: list[tuple[Order, str]]


class Index:
    def __init__(
        self, roots: Iterable[Path], warn: Warn, *, private: bool = True, about: str | None = None
    ) -> None:
        """With `about`, it is whole only for the runs that have this in their name or id."""
        self._warn, self._private = warn, private
        folders = [run for root in roots for run in layout.runs(root)]
        if about:  # if none has it, all are needed for a suggestion
            folders = search.related(folders, about) or folders
        self._keys = {run: key for run in folders if (key := cache.key(run))}
        self._summaries = {run: kept for run in self._keys if (kept := self._load(run))}
        self._parsed: dict[RunFolder, list[Entry]] = {}
        self._parse_the_rest(folders)
        rest = {run: found for run, found in self._parsed.items() if run not in self._summaries}
        self._parts = self._summaries | {run: _sum_up(found, ()) for run, found in rest.items()}
        self._taken_by = reader.taken_by(t for part in self._parts.values() for t in part.takings)

    def outlines(self) -> list[tuple[Outline, RunFolder]]:
        """By their first questions. A run may be in several folders, and a folder have several."""
        pairs = ((each, run) for run, part in self._parts.items() for each in part.outlines)
        return sorted(pairs, key=lambda pair: pair[0].first)

    def entries(self, runs: Collection[str] | None = None) -> list[Entry]:
        """Those of the runs with these ids, or all, as `reader.entries` gives them."""
        found = (entry for folder in self._holding(runs) for entry in self._entries(folder))
        return reader.in_order(e for e in found if runs is None or e.state.question.run in runs)

    def rows(self, runs: Collection[str] | None = None) -> list[str]:
        """The same entries' rows, each as a line of JSON."""
        found = (row for folder in self._holding(runs) for row in self._rows(folder))
        return [text for _, run, text in sorted(found) if runs is None or run in runs]

    def _parse_the_rest(self, folders: list[RunFolder]) -> None:
        warnings: list[str] = []
        rest = [run for run in folders if run not in self._summaries]
        found, notes = reader.survey(rest, warnings.append, private=self._private)
        writers = {run: self._summaries[run].writers for run in folders if run in self._summaries}
        writers |= {run: list({*map(layout.writer_of, ids)}) for run, ids in notes.ids.items()}
        counts = Counter(writer for run in folders for writer in writers.get(run, ()))
        shared = {run for run, names in writers.items() if any(counts[n] > 1 for n in names)}
        shared |= {e.run for e in found if e.id not in notes.ids.get(e.run, ())}  # it has moved
        if shared & self._summaries.keys():
            self._summaries = {r: s for r, s in self._summaries.items() if r not in shared}
            return self._parse_the_rest(folders)
        for warning in warnings:
            self._warn(warning)
        for entry in found:
            self._parsed.setdefault(entry.run, []).append(entry)
        for run in self._keys.keys() & self._parsed.keys() - shared - notes.unfinished:
            places = tuple(map(str, run.journals()))
            if not any(each.startswith(places) for each in warnings):
                self._summaries[run] = _sum_up(self._parsed[run], writers[run])
                cache.save(run, "summary", self._keys[run], json.dumps(self._summaries[run]))
        return None

    def _load(self, run: RunFolder) -> _Summary | None:
        if (text := cache.load(run, "summary", self._keys[run])) is None:
            return None
        writers, outlines, takings = json.loads(text)
        return _Summary(
            writers,
            [Outline(name, tuple(a), tuple(z), *flags) for name, a, z, *flags in outlines],
            [(tuple(order), corrected) for order, corrected in takings],
        )

    def _holding(self, runs: Collection[str] | None) -> list[RunFolder]:
        parts = self._parts.items()
        return [f for f, p in parts if runs is None or any(o.run in runs for o in p.outlines)]

    def _entries(self, run: RunFolder) -> list[Entry]:
        if run not in self._parsed:
            self._parsed[run] = reader.survey([run], self._warn, private=self._private)[0]
        return reader.with_takers(self._parsed[run], self._taken_by)

    def _rows(self, run: RunFolder) -> Iterable[tuple[Order, str, str]]:
        # Where a correction was taken, the rows depend on other runs too.
        corrected = map(layout.writer_of, self._taken_by)
        is_alone = run in self._summaries and set(self._parts[run].writers).isdisjoint(corrected)
        if is_alone and (kept := cache.load(run, "rows", self._keys[run])):
            heading, *texts = kept.split("\n")
            places = json.loads(heading)
        else:
            from .decisions import row

            entries, encode = self._entries(run), json.JSONEncoder(ensure_ascii=False).encode
            places = [(reader.order(entry), entry.state.question.run) for entry in entries]
            texts = [encode(row(entry)) for entry in entries]
            if is_alone:
                cache.save(run, "rows", self._keys[run], "\n".join([json.dumps(places), *texts]))
        return ((tuple(at), name, text) for (at, name), text in zip(places, texts, strict=True))


def _sum_up(entries: Sequence[Entry], writers: Iterable[str]) -> _Summary:
    runs: dict[str, list[Entry]] = {}
    for entry in entries:
        runs.setdefault(entry.state.question.run, []).append(entry)
    outlines = [
        Outline(
            run,
            reader.order(found[0]),
            reader.order(found[-1]),
            any(getattr(e.state.decision, "decided_by", None) != "script" for e in found),
            any(e.state.wants_a_look or e.abandoned for e in found),
        )
        for run, found in runs.items()
    ]
    return _Summary(list(writers), outlines, reader.takings(entries))
