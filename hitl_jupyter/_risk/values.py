"""What an expression may be worth, as far as can be told without running it."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from .marks import HOLE, SOME

MOST = 1000  # alternatives that are followed; a hole stands for the rest
_LONGEST = 200_000


@dataclass(frozen=True)
class Text:
    """One of these strings."""

    options: tuple[str, ...]
    kind: Literal["str", "path", "number"] = "str"


@dataclass(frozen=True)
class Items:
    items: tuple[Value, ...]


@dataclass(frozen=True)
class Table:
    pairs: tuple[tuple[str, Value], ...]


@dataclass(frozen=True)
class Ref:
    """Known only by where it came from, as in `boto3.client().delete_object`."""

    name: str


@dataclass(frozen=True, eq=False)
class Function:
    """Defined in the notebook."""

    name: str
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    lines: Sequence[str]
    closure: Mapping[str, Value] = field(default_factory=dict)
    bound: tuple[Value, ...] = ()
    overrides: Function | None = None  # a base class's method of the same name


@dataclass(frozen=True, eq=False)
class Object:
    """A class of the notebook's or its instance, or something in the live namespace."""

    name: str
    attributes: dict[str, Value] = field(default_factory=dict)
    is_class: bool = False
    live: object = None


@dataclass(frozen=True, eq=False)
class Call:
    """A call that is made, or that functools.partial has prepared."""

    callee: Value
    args: tuple[Value, ...] = ()
    keywords: Mapping[str, Value] = field(default_factory=dict)
    receiver: Value | None = None

    def argument(self, where: str) -> Value | None:
        """By any of several positions and keywords, as in "0,path"."""
        for key in where.split(","):
            if key.isdigit() and int(key) < len(self.args):
                return self.args[int(key)]
            if key in self.keywords:
                return self.keywords[key]
        return None

    @property
    def values(self) -> list[Value]:
        return [*self.args, *self.keywords.values()]


Value = Text | Items | Table | Ref | Function | Object | Call
UNKNOWN = Ref("?")


def text(one: str) -> Text:
    return Text((one,))


def texts(value: Value | None) -> tuple[str, ...]:
    return value.options if isinstance(value, Text) else (HOLE,)


def all_texts(value: Value | None) -> list[str]:
    """Also those within lists and dicts."""
    if isinstance(value, Items):
        return [each for item in value.items for each in all_texts(item)]
    if isinstance(value, Table):
        return [each for _, item in value.pairs for each in all_texts(item)]
    return list(texts(value))


def name_of(value: Value) -> str:
    if isinstance(value, Text):
        return "pathlib.Path()" if value.kind == "path" else "str()"
    if isinstance(value, Ref | Function | Object):
        return value.name
    return "list()" if isinstance(value, Items) else "dict()" if isinstance(value, Table) else "?"


def combine(parts: Iterable[Value], join: Callable[..., str], *, path: bool = False) -> Text:
    """Every way to join one alternative of each part."""
    choices = [texts(part) for part in parts]
    # Two that vary may vary together, and then not every pair occurs.
    mark = SOME if sum(len(each) > 1 for each in choices) > 1 else ""
    ways = itertools.islice(itertools.product(*choices), MOST + 1)
    return Text(_capped(join(*way) + mark for way in ways), "path" if path else "str")


def either(values: Sequence[Value]) -> Value:
    """A value that may be any of these."""
    if len(values) <= 1:
        return values[0] if values else UNKNOWN
    first = values[0]
    if strings := [value for value in values if isinstance(value, Text)]:
        return Text(_capped(one for value in values for one in texts(value)), strings[0].kind)
    if lists := [value.items for value in values if isinstance(value, Items)]:
        if len(lists) == len(values) and len(set(map(len, lists))) == 1:
            return Items(tuple(either(column) for column in zip(*lists, strict=True)))
        unknown = (UNKNOWN,) * (len(lists) < len(values))
        return Items((*itertools.islice(itertools.chain(*lists), MOST), *unknown))
    if isinstance(first, Table):
        tables = [dict(value.pairs) if isinstance(value, Table) else {} for value in values]
        keys = dict.fromkeys(key for table in tables for key in table)
        return Table(tuple((k, either([t.get(k, UNKNOWN) for t in tables])) for k in keys))
    return next((value for value in values if value != UNKNOWN), UNKNOWN)


def some(value: Value) -> Value:
    """The same, of which the code takes only a part."""
    if isinstance(value, Text) and value.kind != "number":
        return replace(value, options=tuple(one.rstrip(SOME) + SOME for one in value.options))
    return Items(tuple(map(some, value.items))) if isinstance(value, Items) else value


def shuffled(items: Items) -> Items:
    """The same in an order that is not known, so that no index picks one."""
    is_data = all(isinstance(item, Text | Items | Table | Ref) for item in items.items)
    if len(items.items) < 2 or not is_data or all(isinstance(i, Ref) for i in items.items):
        return Items(items.items)
    return Items((either(items.items),))


def _capped(options: Iterable[str]) -> tuple[str, ...]:
    kept = tuple(dict.fromkeys(one if len(one) < _LONGEST else HOLE for one in options))
    return kept if len(kept) <= MOST else (*kept[:MOST], HOLE)
