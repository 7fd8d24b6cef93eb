"""The rules in force, indexed so that a harmless call costs one look-up."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from . import catalog
from .model import Rule
from .patterns import CallPattern, CommandPattern, fits

P = TypeVar("P", bound=CallPattern | CommandPattern)
_BUILT_IN = (catalog.HARMLESS, *catalog.RULES)


class _Index(Generic[P]):
    """Patterns by the last part of the name that they match, in the order given."""

    def __init__(self, entries: Iterable[tuple[Rule, P]]) -> None:
        self._by_end: dict[str, list[tuple[int, str, Rule, P]]] = defaultdict(list)
        for order, (rule, pattern) in enumerate(entries):
            for name in pattern.names.split("|"):
                end = name.rpartition(".")[2]
                key = "*" if re.search(r"[*?[]", end) else end
                self._by_end[key].append((order, name, rule, pattern))
        self.find = functools.lru_cache(maxsize=4096)(self._find)

    def match(self, name: str, given: Any) -> list[tuple[Rule, P]]:
        """The patterns that hold for `given`, which is a call or a command's arguments."""
        first: dict[Rule | None, tuple[Rule, P]] = {}
        for rule, pattern in self.find(name):
            if pattern.holds(given):
                # Our rules give one match and each of the user's another, so none hides the rest.
                first.setdefault(None if rule in _BUILT_IN else rule, (rule, pattern))
        return [match for match in first.values() if match[0] is not catalog.HARMLESS]

    def _find(self, name: str) -> list[tuple[Rule, P]]:
        end = name.rpartition(".")[2]
        entries = sorted([*self._by_end.get(end, ()), *self._by_end["*"]], key=lambda e: e[0])
        return [(rule, pattern) for _, wanted, rule, pattern in entries if _is(name, end, wanted)]


def _is(name: str, end: str, wanted: str) -> bool:
    # `*.delete_*` is about the method, not about a `delete_job().result` that follows it.
    return fits(end, wanted.rpartition(".")[2]) and fits(name, wanted)


class Rulebook:
    def __init__(
        self, extra: tuple[Rule, ...] = (), silenced: frozenset[str] = frozenset()
    ) -> None:
        self.silenced = silenced
        self.by_id = {rule.id: rule for rule in (*extra, *catalog.RULES)}
        self.ids = list(self.by_id)
        rules = (*_BUILT_IN, *extra)
        self.calls = _Index((r, CallPattern.read(text)) for r in rules for text in r.calls)
        self.commands = _Index((r, CommandPattern.read(text)) for r in rules for text in r.commands)


rulebook = functools.lru_cache(maxsize=8)(Rulebook)
