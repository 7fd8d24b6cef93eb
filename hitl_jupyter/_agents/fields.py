"""Reads the loosely shaped objects that other programs and their models write."""

import re
from collections.abc import Mapping
from typing import Any

from .._core.model import Json
from .._core.text import clip


class Fields:
    """An object's fields, whether their names are in snake_case, camelCase or with spaces."""

    def __init__(self, data: Mapping[Any, Any]) -> None:
        self._data = {bare(str(name)): value for name, value in data.items()}

    def get(self, *names: str) -> Any:
        """The first of these that has something in it."""
        values = (self._data.get(bare(name)) for name in names)
        return next((value for value in values if not _is_blank(value)), None)

    def text(self, *names: str) -> str:
        return as_text(self.get(*names))


def as_text(value: Json) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{name}: {as_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def as_list(value: Json) -> list[Json]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def shorten(text: str, limit: int) -> str:
    """Keeps both ends: a log's cause is at its start or at its end."""
    return clip(text, limit, middle=True, mark="\n[…]\n")


def bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, list | dict) and not value)
