"""Makes one value of several, where it is not known which of them the code will have."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from .marks import HOLE, SOME
from .values import MOST, UNKNOWN, Items, Ref, Table, Text, Value

_LONGEST = 200_000


def combine(parts: Iterable[Value], join: Callable[..., str], *, path: bool = False) -> Text:
    """Every way to join one alternative of each part."""
    choices = [part.options for part in parts]
    # Two that vary may vary together, and then not every pair occurs.
    mark = SOME if sum(len(each) > 1 for each in choices) > 1 else ""
    ways = itertools.islice(itertools.product(*choices), MOST + 1)
    return Text(_capped(join(*way) + mark for way in ways), "path" if path else "str")


def either(values: Sequence[Value]) -> Value:
    """A value that may be any of these."""
    if len(values) <= 1:
        return values[0] if values else UNKNOWN
    if strings := [value for value in values if isinstance(value, Text)]:
        return Text(_capped(one for value in values for one in value.options), strings[0].kind)
    if lists := [value.items for value in values if isinstance(value, Items)]:
        if len(lists) == len(values) and len(set(map(len, lists))) == 1:
            return Items(tuple(either(column) for column in zip(*lists, strict=True)))
        unknown = (UNKNOWN,) * (len(lists) < len(values))
        return Items((*itertools.islice(itertools.chain(*lists), MOST), *unknown))
    if isinstance(values[0], Table):
        tables = [dict(value.pairs) for value in values]
        keys = dict.fromkeys(key for table in tables for key in table)
        return Table(tuple((k, either([t.get(k, UNKNOWN) for t in tables])) for k in keys))
    return next((value for value in values if value != UNKNOWN), UNKNOWN)


def element(value: Value) -> Value:
    """What a loop over it gives."""
    if isinstance(value, Items):
        return either(value.items)  # if it is empty, code that was not followed may fill it
    if isinstance(value, Table):
        return Text(tuple(HOLE if key == "?" else key for key, _ in value.pairs) or (HOLE,))
    return Ref(f"{value.name}[]") if isinstance(value, Ref) else UNKNOWN


def some(value: Value) -> Value:
    """The same, of which the code takes only a part."""
    if isinstance(value, Text) and value.kind != "number":
        return replace(value, options=tuple(one.rstrip(SOME) + SOME for one in value.options))
    return Items(tuple(map(some, value.items))) if isinstance(value, Items) else value


def _capped(options: Iterable[str]) -> tuple[str, ...]:
    kept = tuple(dict.fromkeys(one if len(one) < _LONGEST else HOLE for one in options))
    return kept if len(kept) <= MOST else (*kept[:MOST], HOLE)
