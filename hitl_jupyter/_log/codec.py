"""The stored form of the core's values. It is users' data: docs/log.md describes it."""

import functools
from dataclasses import asdict, fields
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from .._core.lifecycle import deadline_of
from .._core.model import Answer, Block, Choice, Decision, Json, Origin, Question, Reply, Review
from .._core.times import from_iso, to_iso

VERSION = 1
T = TypeVar("T")
_LAST_TIME = from_iso("9999-01-01T00:00:00Z")


def load_time(text: str) -> float:
    """Raises for one that some time zone could not show."""
    if not 0 <= (moment := from_iso(text)) < _LAST_TIME:
        raise ValueError(text)
    return moment


def dump_question(question: Question) -> dict[str, Json]:
    """Everything but the context, which is not fit to commit."""
    data = {f.name: getattr(question, f.name) for f in fields(question) if f.name != "context"}
    deadline = deadline_of(question)
    return {
        **data,
        "asked_at": to_iso(question.asked_at),
        "deadline": None if deadline is None else to_iso(deadline),
        "choices": [asdict(choice) for choice in question.choices],
        "default": question.default and asdict(question.default),
        "origin": {**asdict(question.origin), "started_at": to_iso(question.origin.started_at)},
    }


def load_question(data: Json, context: Json = ()) -> Question:
    return _build(
        Question,
        data,
        asked_at=load_time(data["asked_at"]),
        choices=tuple(_build(Choice, choice) for choice in data["choices"]),
        default=_answer(data["default"]),
        origin=_build(Origin, data["origin"], started_at=load_time(data["origin"]["started_at"])),
        context=tuple(map(_block, context)),
    )


def dump_result(result: Decision | Review) -> dict[str, Json]:
    # Not asdict, whose deep copy is slow, and comes between a click and the code.
    answer = result.answer and dict(vars(result.answer))
    data = {**vars(result), "at": to_iso(result.at), "answer": answer}
    del data["typed"]
    return data


def load_decision(data: Json) -> Decision:
    return _build(Decision, data, at=load_time(data["at"]), answer=_answer(data["answer"]))


def load_review(data: Json) -> Review:
    if data["verdict"] not in ("confirmed", "overturned"):
        raise ValueError(data["verdict"])
    return _build(Review, data, at=load_time(data["at"]), answer=_answer(data["answer"]))


def load_reply(data: Json) -> Reply:
    return _build(Reply, data, picks=None if data["picks"] is None else tuple(data["picks"]))


def _block(data: Json) -> Block:
    rows, marks = tuple(map(tuple, data["rows"])), tuple(data.get("marks", ()))
    return _build(Block, data, rows=rows, marks=marks)


def _answer(data: Json) -> Answer | None:
    return None if data is None else _build(Answer, data, picks=tuple(map(int, data["picks"])))


def _build(kind: type[T], data: Json, **converted: Any) -> T:
    """Fields that a later release added are passed over. One of the wrong type raises."""
    known = _field_types(kind)  # type: ignore[arg-type]
    values = {name: value for name, value in data.items() if name in known} | converted
    for name, value in values.items():
        if not isinstance(value, known[name]):
            raise TypeError(name)
    return kind(**values)


@functools.cache
def _field_types(kind: type) -> dict[str, tuple[type, ...]]:
    return {name: _classes(hint) for name, hint in get_type_hints(kind).items()}


def _classes(hint: Any) -> tuple[type, ...]:
    origin = get_origin(hint)
    if origin in (Union, UnionType):
        return tuple(each for part in get_args(hint) for each in _classes(part))
    simple: dict[Any, tuple[type, ...]] = {Any: (object,), float: (float, int), Literal: (str,)}
    return simple.get(origin or hint) or (origin or hint,)
