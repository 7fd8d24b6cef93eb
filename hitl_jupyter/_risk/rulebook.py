"""The rules in force, indexed so that a harmless call costs one look-up."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from . import catalog
from .model import Rule
from .patterns import CallPattern, CommandPattern, fits

P = TypeVar("P")


class _Index(Generic[P]):
    """Patterns by the last part of the name that they match, in the order given."""

    def __init__(self, entries: Iterable[tuple[str, Rule, P]]) -> None:
        self._by_end: dict[str, list[tuple[int, str, Rule, P]]] = defaultdict(list)
        for order, (names, rule, pattern) in enumerate(entries):
            for name in names.split("|"):
                end = name.rpartition(".")[2]
                key = "*" if re.search(r"[*?[]", end) else end
                self._by_end[key].append((order, name, rule, pattern))
        self.find = functools.lru_cache(maxsize=4096)(self._find)

    def _find(self, name: str) -> list[tuple[Rule, P]]:
        end = name.rpartition(".")[2]
        entries = sorted([*self._by_end.get(end, ()), *self._by_end["*"]], key=lambda e: e[0])
        return [(rule, pattern) for _, wanted, rule, pattern in entries if _is(name, end, wanted)]


def _is(name: str, end: str, wanted: str) -> bool:
    # `*.delete_*` is about the method, not about a `delete_job().result` that follows it.
    return fits(end, wanted.rpartition(".")[2]) and fits(name, wanted)


class Rulebook:
    def __init__(self, extra: Iterable[Rule] = (), silenced: Iterable[str] = ()) -> None:
        extra = tuple(extra)
        self.silenced = frozenset(silenced)
        self._rules = {rule.id: rule for rule in (*extra, *catalog.RULES)}
        # A user's rules are matched apart from ours, so that neither can hide the other's finding.
        groups = [(*catalog.HARMLESS, *catalog.RULES), *((rule,) for rule in extra)]
        self.calls = [
            _Index((p.names, r, p) for r in rules for p in map(CallPattern.read, r.calls))
            for rules in groups
        ]
        self.commands = [
            _Index((p.programs, r, p) for r in rules for p in map(CommandPattern.read, r.commands))
            for rules in groups
        ]

    def __getitem__(self, name: str) -> Rule:
        return self._rules[name]

    @property
    def ids(self) -> list[str]:
        return list(self._rules)


@functools.lru_cache(maxsize=8)
def rulebook(extra: tuple[Rule, ...] = (), silenced: frozenset[str] = frozenset()) -> Rulebook:
    return Rulebook(extra, silenced)
