"""What a worker and the notebook that started it say to each other. All of it is plain JSON."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from .._core.model import Block, Json, Question, State
from .._log import codec
from .._option import Option
from .._request import UNSET, Request

_TYPES = {"int": int, "float": float, "str": str}
_TERMS = ("timeout", "fallback", "max_provisional", "reversible", "blocking", "secret")


def asking(question: Question, request: Request) -> Json:
    terms = {name: getattr(request, name) for name in _TERMS}
    terms["timeout"] = request.timeout if request.timeout is None else str(request.timeout)
    context = list(map(asdict, question.context))
    return {"ask": codec.dump_question(question), "context": context, "terms": terms}


def request_in(message: Json, read: Callable[[str], Json]) -> tuple[Request, list[Block]]:
    """The worker's objects stay with the worker, which gets positions and text back.

    `read` has the worker apply a type of its own.
    """
    question = codec.load_question(message["ask"], message["context"])
    options = [
        Option(c.value, c.label, consequence=c.consequence, risk=c.risk, reversible=c.reversible)
        for c in question.choices
    ]
    confirms, default = question.kind == "confirm", question.default
    chosen: Any = UNSET if default is None else default.value

    def own_type(text: str) -> Json:
        return read(text)

    own_type.__name__ = question.type or "str"
    request = Request(
        question.text,
        None if confirms else options or None,
        chosen,
        confirmation=confirms,
        approvals=tuple(options[2:]) if confirms else (),
        why=question.why,
        key=question.key,
        severity=question.severity,
        risk=question.risk,
        type=_TYPES.get(own_type.__name__, own_type) if question.takes_text else None,
        multiple=question.multiple,
        other=question.other,
        private=question.private,
        **message["terms"],
    )
    if default is not None and (default.picks or question.multiple):
        request.default_picks = default.picks  # objects that JSON cannot hold may look alike
    return request, list(question.context)


def news(state: State, folder: str) -> Json:
    def dump(result: Any) -> Json:
        return result and {**codec.dump_result(result), "typed": result.typed}

    question = codec.dump_question(state.question)
    return {
        "question": question,
        "folder": folder,
        "decision": dump(state.decision),
        "review": dump(state.review),
    }


def state_in(message: Json, before: State) -> State:
    decision, review = message["decision"], message["review"]
    return replace(
        before,
        question=codec.load_question(message["question"]),
        decision=decision and codec.load_decision(decision),
        review=review and codec.load_review(review),
    )
