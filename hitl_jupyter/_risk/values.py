"""The values that an expression may have, as far as can be told without running it."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .marks import HOLE

MOST = 1000  # alternatives that are followed; a hole stands for the rest


class Value:
    """Any value can be read as text or as a dict. Unless it is one, that tells nothing."""

    options: tuple[str, ...] = (HOLE,)  # the strings that it may be; never empty
    pairs: tuple[tuple[str, Value], ...] = ()  # a dict's entries; a key that is not known is "?"

    @property
    def only(self) -> str:
        """Its string, or a hole if it may be several."""
        return self.options[0] if len(self.options) == 1 else HOLE

    @property
    def all_texts(self) -> list[str]:
        """Its options, or those of everything within a list or dict."""
        return list(self.options)


@dataclass(frozen=True)
class Text(Value):
    """One of these strings."""

    options: tuple[str, ...]
    kind: Literal["str", "path", "number"] = "str"


@dataclass(frozen=True)
class Items(Value):
    items: tuple[Value, ...]

    @property
    def all_texts(self) -> list[str]:
        return [each for item in self.items for each in item.all_texts]


@dataclass(frozen=True)
class Table(Value):
    pairs: tuple[tuple[str, Value], ...]

    @classmethod
    def of(cls, entries: Mapping[str, Value]) -> Table:
        return cls(tuple(entries.items()))

    @property
    def all_texts(self) -> list[str]:
        return [each for _, item in self.pairs for each in item.all_texts]


@dataclass(frozen=True)
class Ref(Value):
    """Known only by where it came from, as in `boto3.client().delete_object`."""

    name: str


@dataclass(frozen=True, eq=False)
class Function(Value):
    """Defined in the notebook."""

    name: str
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    lines: Sequence[str]
    closure: Mapping[str, Value] = field(default_factory=dict)
    bound: tuple[Value, ...] = ()
    overrides: Function | None = None  # a base class's method of the same name


@dataclass(frozen=True, eq=False)
class Object(Value):
    """A class of the notebook's or its instance, or something in the live namespace."""

    name: str
    attributes: dict[str, Value] = field(default_factory=dict)
    is_class: bool = False
    live: object = None


@dataclass(frozen=True, eq=False)
class Call(Value):
    """A call that is made, or that functools.partial has prepared."""

    callee: Value
    args: tuple[Value, ...] = ()
    keywords: Mapping[str, Value] = field(default_factory=dict)
    receiver: Value | None = None

    def argument(self, where: str) -> Value:
        return self.find(where) or UNKNOWN

    def find(self, where: str) -> Value | None:
        """An argument by any of several positions and keywords, as in "0,path"."""
        for key in where.split(","):
            if key.isdigit() and int(key) < len(self.args):
                return self.args[int(key)]
            if key in self.keywords:
                return self.keywords[key]
        return None

    @property
    def values(self) -> tuple[Value, ...]:
        return (*self.args, *self.keywords.values())


UNKNOWN = Ref("?")


def text(one: str) -> Text:
    return Text((one,))


def name_of(value: Value) -> str:
    if isinstance(value, Text):
        return "pathlib.Path()" if value.kind == "path" else "str()"
    if isinstance(value, Ref | Function | Object):
        return value.name
    return "list()" if isinstance(value, Items) else "dict()" if isinstance(value, Table) else "?"
