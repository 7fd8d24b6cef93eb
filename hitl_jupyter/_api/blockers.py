"""`needs_human`."""

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from .. import _app
from .._agents.blockers import asking, files, request
from .._agents.blockers.ledger import Ledger
from .._agents.blockers.records import BlockerDecision
from .._agents.evidence import Captured, as_json
from .._asking.option import Option
from .._asking.terms import Duration
from .._config import paths
from .._core import daytime, times
from .._core.errors import UsageError, one_of, suggest
from .._core.model import Json
from .._core.values import jsonable, label_of
from .keywords import public


@public()
def needs_human(
    summary: str,
    options: Iterable[str | Mapping[str, Any] | Option[Any]] | None = None,
    *,
    stage: str | None = None,
    what_failed: str | Captured | None = None,
    evidence: object = None,
    default_option: object = None,
    urgency: Literal["blocker", "blocking"] | request.Minor = "blocker",
    timeout: Duration | None = None,
    timeout_minutes: float | None = None,
    key: str | None = None,
    context: object = None,
    on_block: Callable[[], object] | None = None,
    again: bool = False,
    folder: str | os.PathLike[str] | None = None,
) -> BlockerDecision | None:
    """Report what only a person can clear, and wait for an option or for guidance in words.

        decision = hitl.needs_human(
            "No GPU quota",
            ["Raise the quota", "Defer the large model"],
            stage="Training",
            evidence=hitl.capture("nvidia-smi -L"),
        )

    Args:
        summary: what is wrong, in a sentence.
        options: titles, `Option`s, or dicts with `id`, `title` and `consequence`.
        stage: the part of the pipeline that is held up.
        what_failed: the step or command, or a result of `capture`.
        evidence: text, a dict, an exception, a result of `capture`, or a list of them.
        default_option: the id or title of the option that silence picks, provisionally. A plain
            title's id is its position, from 1.
        urgency: "blocker" waits for an answer. "degraded" and "info" only send a message.
        timeout: seconds, or text such as "90s", "5m", "8h" or "never".
        timeout_minutes: the same, as ARK writes it.
        key: names the decision across runs. It is the summary if not given.
        context: more to show, as for `ask`.
        on_block: called once before `Unanswered` is raised.
        again: ask even if this blocker was deferred.
        folder: the project's folder, in place of the notebook's.

    Returns:
        A `Decision` that also has `chosen_option`, `free_text`, `deferred` and `work`, which is
        "blocked" or "resume". It is also kept in auto_research/state/hitl_decisions.yaml. None if
        only a message was sent.

    Raises:
        Unanswered: nobody answered, and there is no default that is safe to take.
        Cancelled: a person pressed Stop.
        UsageError: an argument, a setting or hitl_decisions.yaml is wrong.
    """
    if not isinstance(summary, str) or not summary.strip():
        raise UsageError(f"The summary must be some text, not {summary!r}.")
    if isinstance(options, str | Mapping) or not isinstance(options, Iterable | None):
        raise UsageError(f"options must be a list, as in ['Retry', 'Defer'], not {options!r}.")
    given = list(options or ())
    if isinstance(what_failed, Captured):
        evidence, what_failed = what_failed if evidence is None else evidence, what_failed.cmd
    wait = _wait(timeout, timeout_minutes)
    asker = _app.current().asker
    redact = asker.env.redactor()
    fields = {
        "urgency": one_of("urgency", urgency, ("blocker", "blocking", *request.NOTICES)),
        "summary": summary,
        "stage": jsonable(stage),
        "what_failed": jsonable(what_failed),
        "evidence": as_json(evidence, redact),
        "options": [_option(item, position) for position, item in enumerate(given, 1)],
        "default_option": None if default_option is None else _id(default_option),
        "timeout_minutes": math.ceil(wait / 60) if wait and math.isfinite(wait) else None,
    }
    stated = {name: value for name, value in fields.items() if value is not None}
    blocker = request.Blocker(redact.data(stated | files.OURS))
    if default_option is not None:
        if blocker.default is None:
            advice = suggest(default_option, (each.id for each in blocker.options)) if given else ""
            raise UsageError(f"default_option {default_option!r} names no one option. {advice}")
        blocker.data["default_option"] = blocker.options[blocker.default].id
    if not blocker.waits:
        asking.notify(asker, blocker, context)
        return None
    root = asker.env.folder / paths.expand(os.fspath(folder or ""), "folder")
    question = asking.BlockerQuestion(asker, blocker, Ledger(root / files.LEDGER), context)
    pairs = zip(given, blocker.options, strict=True)
    values = [item.value if isinstance(item, Option) else option.value for item, option in pairs]
    asked = question.request(wait, values, key=key, on_block=on_block)
    if asker.scripts:  # nothing is filed, since a test's deferral must not hold up the real run
        return question.ask(asked).decision
    file = files.RequestFile(root / files.REQUEST)
    return (question.earlier_deferral(again) or question.ask_with_file(asked, file)).decision


def _wait(timeout: Duration | None, minutes: float | None) -> float | None:
    if timeout is not None and minutes is not None:
        raise UsageError("Give timeout or timeout_minutes, not both.")
    if minutes is not None:
        return times.seconds(f"{minutes}m", "timeout_minutes") or request.USUAL_WAIT
    return (
        None if timeout is None else daytime.wait_from(daytime.read_timeout(timeout), time.time())
    )


def _id(option: object) -> str:
    return label_of(option.value if isinstance(option, Option) else option)


def _option(item: object, position: int) -> Json:
    if isinstance(item, Option):
        more = {"consequence": item.consequence, "risk": item.risk, "reversible": item.reversible}
        kept = {name: jsonable(value) for name, value in more.items() if value is not None}
        return {"id": _id(item), "title": item.label or _id(item), **kept}
    fields = jsonable(item) if isinstance(item, Mapping) else {"title": label_of(item)}
    return {"id": str(position), **fields}
