"""What a worker and the notebook that started it say to each other. All of it is plain JSON."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from ..._core.model import Choice, Json, Question, State
from ..._log import codec
from ..context import Taken
from ..option import Option
from ..request import UNSET, Request

_TYPES = {"int": int, "float": float, "str": str}
_TERMS = ("timeout", "fallback", "max_provisional", "reversible", "blocking", "secret")
_AS_IN_QUESTION = (
    *("text", "why", "key", "severity", "risk", "multiple", "other", "private"),
    *("min", "max", "fields", "series", "subject", "approvers"),
)


def asking(question: Question, request: Request) -> Json:
    terms = {name: getattr(request, name) for name in _TERMS}
    context = list(map(asdict, question.context))
    settled = request.settled and codec.dump_result(request.settled)
    asked = codec.dump_question(question)
    return {"ask": asked, "context": context, "terms": terms, "settled": settled}


def request_in(message: Json, read: Callable[[str], Json]) -> tuple[Request, Taken]:
    """The worker has checked it. Its objects stay there, and it gets positions and text back.

    `read` has the worker apply a type of its own.
    """
    question = codec.load_question(message["ask"], message["context"])
    confirms, default = question.kind == "confirm", question.default
    options = tuple(map(_option, question.choices))

    def own_type(text: str) -> Json:
        return read(text)

    own_type.__name__ = question.type or "str"
    request = Request(
        options=options[:2] if confirms else options,
        approvals=options[2:] if confirms else (),
        confirmation=confirms,
        default=UNSET if default is None else default.value,
        default_picks=default.picks if default and (default.picks or question.multiple) else None,
        type=_TYPES.get(own_type.__name__, own_type) if question.takes_text else None,
        settled=codec.load_decision(message["settled"]) if message.get("settled") else None,
        **{name: getattr(question, name) for name in _AS_IN_QUESTION},
        **message["terms"],
    )
    return request, Taken(question.context)


def _option(choice: Choice) -> Option[Any]:
    marks: Json = {name: getattr(choice, name) for name in ("consequence", "risk", "reversible")}
    return Option(choice.value, choice.label, **marks)


def news(state: State, folder: str) -> Json:
    def dump(result: Any) -> Json:
        return result and {**codec.dump_result(result), "typed": result.typed}

    results = {"decision": dump(state.decision), "review": dump(state.review)}
    return {"question": codec.dump_question(state.question), "folder": folder, **results}


def state_in(message: Json, before: State) -> State:
    decision, review = message["decision"], message["review"]
    return replace(
        before,
        question=codec.load_question(message["question"]),
        decision=decision and codec.load_decision(decision),
        review=review and codec.load_review(review),
    )
