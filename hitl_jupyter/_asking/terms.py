"""The arguments that several public calls share."""

from collections.abc import Callable
from datetime import timedelta
from typing import Literal, TypedDict

Duration = float | str | timedelta
Risk = Literal["low", "medium", "high", "critical"]
Severity = Literal["low", "normal", "critical", "warning", "needs_decision"]
Fallback = Literal["provisional", "proceed", "arena", "block"]


class Terms(TypedDict, total=False):
    """
    why: the reason for the default.
    timeout: seconds, or text such as "90s", "5m", "until 08:00" or "never".
    key: names the decision across runs. It is the question's text if not given.
    context: text, a dict, a DataFrame, an exception, a figure, an image, or a list of them.
    severity: "low", "normal" or "critical". It sets the usual timeout and fallback.
    fallback: what silence means: "provisional", "proceed", "arena" or "block".
    on_block: called once before `Unanswered` is raised, for example to save a checkpoint.
    max_provisional: a person must answer after this many provisional choices in a row whose
        keys have the same prefix.
    private: only the question's text is sent to the phone.
    collective: all ranks of a job that ask with this key share one question and one answer.
    """

    why: str | None
    timeout: Duration | None
    key: str | None
    context: object
    severity: Severity | None
    reversible: bool | None
    fallback: Fallback | None
    on_block: Callable[[], object] | None
    max_provisional: int | None
    private: bool
    collective: bool
