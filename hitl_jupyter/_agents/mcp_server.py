"""The tools that `hitl mcp` offers. They ask questions and read the log. None can answer."""

import contextlib
import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from importlib.metadata import version
from typing import Annotated, Any, Literal

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from .._asking.asked import AskedQuestion
from .._asking.asker import Asker
from .._core.errors import HitlError
from .._core.model import State
from .._core.replies import begins_with_yes, plain
from .._log.decisions import row
from .._log.reader import Entry
from .._util import waits
from . import danger
from .fields import as_text
from .tool_results import request_for

_PROGRESS = 10.0  # seconds between progress reports, without which some clients time out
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
_TIMEOUT = "Seconds until the question closes unanswered."
_WAIT = (
    "Return with status 'pending' after this many seconds, and leave the question open. "
    "Use it if your tool calls time out."
)
_UNANSWERED = "There is no answer. Do not go ahead, and report the work as blocked."

Call = Context[Any, Any]
Background = Annotated[str | None, Field(description="What the person needs to know to decide.")]
Key = Annotated[str | None, Field(description="A short name to find the decision by.")]
Timeout = Annotated[float | None, Field(gt=0, description=_TIMEOUT)]
Wait = Annotated[float | None, Field(ge=0, description=_WAIT)]


def serve(asker: Asker, *, allow_defaults: bool) -> None:
    """Serve until the client closes its end."""
    server, ended = _build(asker, allow_defaults=allow_defaults), Future[None]()

    def run() -> None:
        try:
            server.run()
        except BaseException as error:
            ended.set_exception(error)
        else:
            ended.set_result(None)

    # The SDK's read of standard input cannot be interrupted, so on this thread SIGTERM would hang.
    threading.Thread(target=run, name="hitl-mcp", daemon=True).start()
    waits.result(ended)


def _build(asker: Asker, *, allow_defaults: bool) -> MCPServer[Any]:
    ours = version("hitl-jupyter")
    server = MCPServer[Any]("hitl", instructions=_INSTRUCTIONS, version=ours, log_level="WARNING")
    asks = ToolAnnotations(read_only_hint=False, destructive_hint=False)

    @server.tool(annotations=asks)
    async def ask_user_question(
        call: Call,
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
            words = as_text([question, context, recommended, why])
            final = stated.is_final or danger.says_final(words)
            # Silence must not pick a "yes" among the options either, since that is an approval.
            if allow_defaults and not (final or begins_with_yes(recommended)):
                terms["fallback"] = "provisional"
        with _as_tool_error():
            request = request_for(question, inputType, options or [], stated, **terms)
            asked = asker.submit(request, context)
        return await _wait_for(asked, call, wait_seconds)

    @server.tool(annotations=asks)
    async def request_confirmation(
        call: Call,
        question: Annotated[str, Field(description="Exactly what you mean to do.")],
        context: Background = None,
        riskLevel: Literal["low", "medium", "high", "critical"] = "high",
        key: Key = None,
        timeout_seconds: Timeout = None,
        wait_seconds: Wait = None,
    ) -> dict[str, Any]:
        """Ask the person to approve one action. Silence is never approval."""
        with _as_tool_error():
            terms = {"key": key, "timeout": timeout_seconds}
            request = request_for(question, "confirmation", [], _danger(call), **terms)
            asked = asker.submit(request, context)
        return await _wait_for(asked, call, wait_seconds)

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def look_up_decisions(
        query: Annotated[str, Field(description="An id, a key, or words of the question.")] = "",
        limit: Annotated[int, Field(ge=1, le=200)] = 20,
    ) -> dict[str, Any]:
        """What has been asked and decided in this project, newest first. It disturbs nobody.

        An earlier approval covered that one action, and does not cover doing it again.
        """
        with _as_tool_error():
            entries = asker.run.entries()
        found = [entry for entry in reversed(entries) if _matches(entry.state, query)]
        return {"decisions": list(map(_outcome, found[:limit])), "matches": len(found)}

    return server


@contextlib.contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except HitlError as error:
        raise ToolError(str(error)) from None


@_as_tool_error()
def _danger(call: Call) -> danger.Danger:
    """Reads the arguments as they were sent, since the SDK drops any that a model made up."""
    return danger.read("The call", (call.request_context.params or {}).get("arguments") or {})


async def _wait_for(asked: AskedQuestion, call: Call, wait: float | None) -> dict[str, Any]:
    began, limit, next_report = time.monotonic(), math.inf if wait is None else wait, 0.0
    try:
        while asked.state.is_open and (waited := time.monotonic() - began) < limit:
            if waited >= next_report:
                next_report = waited + _PROGRESS
                await call.report_progress(waited, message="Waiting for the person.")
            await anyio.sleep(0.1)
    except BaseException:  # the agent has gone, so an answer would reach nobody
        asked.cancel("Withdrawn by the code.")
        raise
    entry = asked.entry
    return _outcome(entry) | {"next": _NEXT.get(entry.status, _UNANSWERED)}


def _matches(state: State, query: str) -> bool:
    question = state.question
    if question.private or question.secret:  # a model may not see these
        return False
    text = plain(" ".join([question.key, question.text, *(c.label for c in question.choices)]))
    return query.strip() == question.id or all(word in text for word in plain(query).split())


def _outcome(entry: Entry) -> dict[str, Any]:
    decision, state = row(entry), entry.state
    names = ("id", "key", "question", "options", "status", "decided_by", "reasoning", "decided_at")
    outcome = {name: decision[name] for name in names}
    overturned = state.review is not None and state.review.verdict == "overturned"
    # A review that picks an irreversible option only withdraws the answer, which is then None.
    corrected = state.correction and state.correction.answer and state.correction.answer.value
    outcome["answer"] = corrected if overturned else decision["value"]
    outcome["review"] = state.review and state.review.verdict
    if state.question.kind == "confirm":
        outcome["approved"] = decision["decided_by"] == "human" and outcome["answer"] is True
    return outcome
