"""The tools that `hitl mcp` offers. They ask and they read; none answers."""

import math
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from importlib.metadata import version
from typing import Annotated, Any, Literal

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from .. import _wiring
from .._api import start
from .._core.errors import HitlError
from .._core.model import State
from .._core.replies import begins_with_yes, plain
from .._decisions import row
from .._log import reader
from .._pending import Pending
from . import danger
from .fields import as_text
from .tool_results import request_for

_PROGRESS = 10.0  # seconds between signs of life, which keep some clients from giving up
_INSTRUCTIONS = (
    "These tools reach the person you work for, on their phone if they are away. First call "
    "look_up_decisions, and ask only what neither it nor the code and docs can tell you. Ask one "
    "thing at a time, with a recommendation. Call request_confirmation before anything that "
    "cannot be undone, and go ahead only if it returns approved: true."
)
_NEXT = {
    "answered": "The person answered.",
    "provisional": "Nobody answered. Go on with this only where it can be undone: it is not an "
    "approval, and the person may overturn it.",
    "pending": "No answer yet. Do not ask again: call look_up_decisions with this id later.",
    "replayed": "This answer was taken from an earlier run.",
}
_RISK = "low, medium, high or critical. Say irreversible if it cannot be undone."
_UNANSWERED = "There is no answer. Do not go ahead, and report the work as blocked."

Background = Annotated[str | None, Field(description="What the person needs to know to decide.")]
Key = Annotated[str | None, Field(description="A short name to find the decision by.")]
Timeout = Annotated[
    float | None, Field(gt=0, description="Seconds until the question closes unanswered.")
]
Wait = Annotated[
    float | None,
    Field(
        ge=0,
        description="Return with status 'pending' after this many seconds, and leave the "
        "question open. Use it if your tool calls time out.",
    ),
]


def serve(*, allow_defaults: bool) -> None:
    """Serve until the client closes its end."""
    server, ended = _build(allow_defaults=allow_defaults), Future[None]()

    def run() -> None:
        try:
            server.run()
        except BaseException as error:
            ended.set_exception(error)
        else:
            ended.set_result(None)

    # The SDK's read of standard input cannot be interrupted, so on this thread SIGTERM would hang.
    threading.Thread(target=run, name="hitl-mcp", daemon=True).start()
    ended.result()


def _build(*, allow_defaults: bool) -> MCPServer[Any]:
    server = MCPServer[Any](
        "hitl", instructions=_INSTRUCTIONS, version=version("hitl-jupyter"), log_level="WARNING"
    )
    asks = ToolAnnotations(read_only_hint=False, destructive_hint=False)

    @server.tool(annotations=asks)
    async def ask_user_question(
        call: Context[Any, Any],
        question: str,
        options: list[str] | None = None,
        inputType: Literal["text", "choice", "multi_choice", "confirmation"] | None = None,
        context: Background = None,
        recommended: Annotated[str | None, Field(description="Your own choice.")] = None,
        why: Annotated[str | None, Field(description="The reason for it.")] = None,
        riskLevel: Annotated[str | None, Field(description=_RISK)] = None,
        key: Key = None,
        timeout_seconds: Timeout = None,
        wait_seconds: Wait = None,
    ) -> dict[str, Any]:
        """Ask the person a question, and wait. With options it is a choice, and else free text."""
        terms: dict[str, Any] = {"why": why, "key": key, "timeout": timeout_seconds}
        terms["fallback"], stated = "block", _danger(call)
        if recommended is not None and inputType != "confirmation":
            terms["default"] = recommended
            # A "yes" among options is an approval by another name.
            final = stated.is_final or danger.says_final(
                as_text([question, context, recommended, why])
            )
            if allow_defaults and not (final or begins_with_yes(recommended)):
                terms["fallback"] = "provisional"
        words = question, inputType, options or [], stated
        return await _ask(call, words, terms, context, wait_seconds)

    @server.tool(annotations=asks)
    async def request_confirmation(
        call: Context[Any, Any],
        question: Annotated[str, Field(description="Exactly what you mean to do.")],
        context: Background = None,
        riskLevel: Literal["low", "medium", "high", "critical"] = "high",
        key: Key = None,
        timeout_seconds: Timeout = None,
        wait_seconds: Wait = None,
    ) -> dict[str, Any]:
        """Ask the person to approve one action. Silence is never approval."""
        terms, stated = {"key": key, "timeout": timeout_seconds}, _danger(call)
        return await _ask(
            call, (question, "confirmation", [], stated), terms, context, wait_seconds
        )

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def look_up_decisions(
        query: Annotated[str, Field(description="An id, a key, or words of the question.")] = "",
        limit: Annotated[int, Field(ge=1, le=200)] = 20,
    ) -> dict[str, Any]:
        """What has been asked and decided in this project, newest first. It disturbs nobody.

        An earlier approval covered that one action, and does not cover doing it again.
        """
        try:
            found = [entry for entry in reversed(_log()) if _matches(entry.state, query)]
        except HitlError as error:
            raise ToolError(str(error)) from None
        shown = [_outcome(row(entry), entry.state) for entry in found[:limit]]
        return {"decisions": shown, "matches": len(found)}

    return server


def _danger(call: Context[Any, Any]) -> danger.Danger:
    """From the arguments as they were sent: the SDK drops those that a model made up."""
    try:
        return danger.read("The call", (call.request_context.params or {}).get("arguments") or {})
    except HitlError as error:
        raise ToolError(str(error)) from None


async def _ask(
    call: Context[Any, Any],
    words: tuple[str, str | None, list[str], danger.Danger],
    terms: dict[str, Any],
    context: str | None,
    wait: float | None,
) -> dict[str, Any]:
    try:
        pending = start(request_for(*words, **terms), context)
    except HitlError as error:
        raise ToolError(str(error)) from None
    try:
        await _wait_for(pending, call, math.inf if wait is None else wait)
    except BaseException:  # the agent has gone, so an answer would reach nobody
        pending.cancel()
        raise
    decision = pending.decision
    return _outcome(decision, pending._state) | {"next": _NEXT.get(decision.status, _UNANSWERED)}


async def _wait_for(pending: Pending, call: Context[Any, Any], wait: float) -> None:
    began, told = time.monotonic(), 0.0
    while not pending.done() and (waited := time.monotonic() - began) < wait:
        if waited >= told:
            told = waited + _PROGRESS
            await call.report_progress(waited, message="Waiting for the person.")
        await anyio.sleep(0.1)


def _log() -> list[reader.Entry]:
    runtime = _wiring.current()
    if runtime.started_desk is not None:
        runtime.started_desk.flush()
    return reader.entries(runtime.roots(), runtime.warn)


def _matches(state: State, query: str) -> bool:
    question = state.question
    if question.private or question.secret:  # these are not for a model
        return False
    text = plain(" ".join([question.key, question.text, *(c.label for c in question.choices)]))
    return query.strip() == question.id or all(word in text for word in plain(query).split())


def _outcome(decision: Mapping[str, Any], state: State) -> dict[str, Any]:
    names = ("id", "key", "question", "options", "status", "decided_by", "reasoning", "decided_at")
    outcome = {name: decision[name] for name in names}
    overturned = state.review is not None and state.review.verdict == "overturned"
    # A review can withdraw an answer, but it cannot bring in anything final.
    corrected = state.correction and state.correction.answer and state.correction.answer.value
    outcome["answer"] = corrected if overturned else decision["value"]
    outcome["review"] = state.review and state.review.verdict
    if state.question.kind == "confirm":
        outcome["approved"] = decision["decided_by"] == "human" and outcome["answer"] is True
    return outcome
