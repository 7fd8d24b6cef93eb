"""The stored form of the core's values. Users keep these logs, so the format must stay readable."""

from dataclasses import asdict, fields

from .._core.model import Answer, Block, Choice, Json, Origin, Question, Resolution, Review
from .._core.times import from_iso, to_iso
from .._util import records

VERSION = 1
_LAST_TIME = from_iso("9999-01-01T00:00:00Z")


def load_time(text: str) -> float:
    """Raises ValueError for a date so extreme that some time zone could not show it."""
    if not 0 <= (moment := from_iso(text)) < _LAST_TIME:
        raise ValueError(text)
    return moment


def dump_question(question: Question) -> dict[str, Json]:
    """Everything but the context, which may hold data that should stay out of git."""
    from .._core.lifecycle import deadline_of  # here, since reading a log need not wait for it

    data = {f.name: getattr(question, f.name) for f in fields(question) if f.name != "context"}
    deadline = deadline_of(question)
    return {
        **data,
        "asked_at": to_iso(question.asked_at),
        "deadline": None if deadline is None else to_iso(deadline),
        "choices": [asdict(choice) for choice in question.choices],
        "default": question.default and asdict(question.default),
        "fields": [asdict(field) for field in question.fields],
        "series": question.series and asdict(question.series),
        "same": question.same and asdict(question.same),
        "origin": {**asdict(question.origin), "started_at": to_iso(question.origin.started_at)},
    }


def load_question(data: Json, context: Json = ()) -> Question:
    started_at = load_time(data["origin"]["started_at"])
    return records.load(
        Question,
        data,
        asked_at=load_time(data["asked_at"]),
        choices=tuple(records.load(Choice, choice) for choice in data["choices"]),
        default=_answer(data["default"]),
        origin=records.load(Origin, data["origin"], started_at=started_at),
        context=tuple(records.load(Block, block) for block in context),
    )


def dump_result(result: Resolution | Review) -> dict[str, Json]:
    # Not asdict: its deep copy is slow, and this runs between a click and the code resuming.
    answer = result.answer and dict(vars(result.answer))
    data = {**vars(result), "at": to_iso(result.at), "answer": answer}
    del data["typed"]
    return data


def load_decision(data: Json) -> Resolution:
    return records.load(Resolution, data, at=load_time(data["at"]), answer=_answer(data["answer"]))


def load_review(data: Json) -> Review:
    if data["verdict"] not in ("confirmed", "overturned"):
        raise ValueError(data["verdict"])
    return records.load(Review, data, at=load_time(data["at"]), answer=_answer(data["answer"]))


def _answer(data: Json) -> Answer | None:
    if data is None:
        return None
    return records.load(Answer, data, picks=tuple(map(int, data["picks"])))
