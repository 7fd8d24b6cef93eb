"""A card's title says how its question stands, since a listing shows no more of a card."""

import re
from typing import Literal

from ..._core.words import LANGUAGES
from .words import say

Stage = Literal["open", "provisional", "closed"]

_STAGES: dict[str, Stage] = {
    "needs_decision": "open",
    "needs_approval": "open",
    "status_provisional": "provisional",
}
_HEADINGS = {say(each, key): stage for key, stage in _STAGES.items() for each in LANGUAGES}


def write(heading: str, question_id: str) -> str:
    return f"{heading} · {question_id}"


def read(title: str) -> tuple[str, Stage] | None:
    """The question's id and its stage, or None for a card that is no question."""
    match = re.fullmatch(r"(.+) · (\w+-\d+)", title.strip())
    return (match[2], _HEADINGS.get(match[1], "closed")) if match else None
