"""`hitl.needs_human`."""

import contextlib
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ... import _script, _wiring
from ..._api import Duration, checks_keywords
from ..._config import paths
from ..._core import times
from ..._core.errors import UsageError, one_of, suggest
from ..._core.model import Json
from ..._core.values import jsonable, label_of
from ..._decisions import Decision
from ..._option import Option
from ..evidence import Captured, as_json
from . import asking, files, request
from .ledger import Ledger


@checks_keywords
def needs_human(
    summary: str,
    options: Iterable[str | Mapping[str, Any] | Option] | None = None,
    *,
    stage: str | None = None,
    what_failed: str | Captured | None = None,
    evidence: object = None,
    default_option: object = None,
    urgency: str = "blocker",
    timeout: Duration | None = None,
    timeout_minutes: float | None = None,
    key: str | None = None,
    context: object = None,
    on_block: Callable[[], object] | None = None,
    again: bool = False,
    folder: str | os.PathLike[str] | None = None,
) -> Decision | None:
    """Report what only a person can clear, and wait for an option or for guidance in words.

        decision = hitl.needs_human(
            "No GPU quota",
            ["Raise the quota", "Defer the large model"],
            stage="Training",
            evidence=hitl.capture("nvidia-smi -L"),
        )

    The decision also has `chosen_option`, `free_text`, `deferred`, and `work`, which is "blocked"
    for a deferral and else "resume". It is kept in auto_research/state/hitl_decisions.yaml.

    Args:
        options: titles, `Option`s, or dicts with `id`, `title` and `consequence`.
        evidence: text, a dict, an exception, a result of `capture`, or a list of them.
        default_option: the id (for a plain title, its position from 1) or title that silence picks,
            provisionally. Without one, silence raises `Unanswered`.
        urgency: "blocker" waits. "degraded" or "info" only notifies, and returns None.
        again: ask even if this blocker was deferred.
        folder: the project's folder, in place of the notebook's.

    The rest is as for `ask`.
    """
    if not isinstance(summary, str) or not summary.strip():
        raise UsageError(f"The summary must be some text, not {summary!r}.")
    if isinstance(options, str | Mapping) or not isinstance(options, Iterable | None):
        raise UsageError(f"options must be a list, as in ['Retry', 'Defer'], not {options!r}.")
    given = list(options or ())
    if isinstance(what_failed, Captured):
        evidence, what_failed = what_failed if evidence is None else evidence, what_failed.cmd
    wait = _wait(timeout, timeout_minutes)
    runtime = _wiring.current()
    fields = {
        "urgency": one_of("urgency", urgency, ("blocker", "blocking", *request.NOTICES)),
        "summary": summary,
        "stage": jsonable(stage),
        "what_failed": jsonable(what_failed),
        "evidence": as_json(evidence),
        "options": [_option(item, position) for position, item in enumerate(given, 1)],
        "default_option": None if default_option is None else _id(default_option),
        "timeout_minutes": math.ceil(wait / 60) if wait and math.isfinite(wait) else None,
    }
    data = runtime.redactor().data({n: v for n, v in fields.items() if v is not None} | files.OURS)
    blocker = request.parse(data)
    if default_option is not None:
        if blocker.default is None:
            advice = suggest(default_option, (way.id for way in blocker.ways)) if given else ""
            raise UsageError(f"default_option {default_option!r} names no one option. {advice}")
        data["default_option"] = blocker.ways[blocker.default].id
    if not blocker.waits:
        asking.tell(blocker, context)
        return None
    pairs = zip(given, blocker.ways, strict=True)
    values = [item.value if isinstance(item, Option) else way.value for item, way in pairs]
    question = asking.question_for(blocker, wait, values=values, key=key, on_block=on_block)
    root = runtime.resolver.base / paths.expand(os.fspath(folder or ""), "folder")
    ledger, file = Ledger(root / files.LEDGER), files.RequestFile(root / files.REQUEST)
    if _script.active:  # a test's deferral must not hold up the real run
        return asking.ask(blocker, question, ledger, context).decision
    if deferral := asking.standing_deferral(blocker, ledger, again):
        return deferral.decision
    with contextlib.ExitStack() as held:
        version = _post(file, data, held)
        settled = asking.ask(blocker, question, ledger, context)
        try:
            ledger.put(settled.record)
            if version is not None:
                file.retire(version, asking.history_entry(blocker, data, settled))
        except (OSError, UsageError) as error:  # the answer is worth more than its copy
            runtime.warn(f"The decision is in the log, but could not be filed: {error}")
    return settled.decision


def _wait(timeout: Duration | None, minutes: float | None) -> float | None:
    if timeout is not None and minutes is not None:
        raise UsageError("Give timeout or timeout_minutes, not both.")
    if minutes is not None:
        return times.seconds(f"{minutes}m", "timeout_minutes") or request.USUAL_WAIT
    return None if timeout is None else times.seconds(timeout)


def _id(option: object) -> str:
    return label_of(option.value if isinstance(option, Option) else option)


def _option(item: object, position: int) -> Json:
    if isinstance(item, Option):
        more = {"consequence": item.consequence, "risk": item.risk, "reversible": item.reversible}
        kept = {name: jsonable(value) for name, value in more.items() if value is not None}
        return {"id": _id(item), "title": item.label or _id(item), **kept}
    fields = jsonable(item) if isinstance(item, Mapping) else {"title": label_of(item)}
    return {"id": str(position), **fields}


def _post(file: files.RequestFile, data: Json, held: contextlib.ExitStack) -> object:
    """Write the request and return its version. The blocker may be a full disk, so it may fail."""
    try:
        # While this is held, `hitl serve-request` leaves the request to us.
        held.enter_context(file.lock("asking").acquire(timeout=0))
        if (content := file.read()) is not None:
            earlier = files.load(content)
            if not files.is_ours(earlier):
                raise UsageError("It holds another program's request.")
            file.retire(file.version(), asking.history_entry(request.parse(earlier), earlier, None))
        files.write_whole(file.path, json.dumps(data, ensure_ascii=False, indent=2) + "\n")
    except (OSError, UsageError) as error:
        reason = "Another blocker is open there." if isinstance(error, TimeoutError) else error
        _wiring.current().warn(f"This blocker is asked without writing {file.path}. {reason}")
        return None
    return file.version()
