"""A question as static output, which reads without a kernel, a widget or a style sheet."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import present
from .._core.markup import colour, escape, pill
from .._core.times import to_iso, wall
from .._core.words import say

if TYPE_CHECKING:
    from .._core.model import Json, State

MIME = "application/vnd.hitl.decision+json"

_QUIET = "color:var(--jp-ui-font-color2,#6b7280);font-size:0.9em"
_CELL = "margin:2px 0;background:none;user-select:all"


def waiting(state: State, trouble: str = "") -> dict[str, Json]:
    """An open question, for wherever the dialog cannot be drawn."""
    lines = [present.as_text(state, outside=True)]
    lines += [text for text, _ in present.whereabouts(state)]
    lines += [trouble, present.how_to_answer(state.question)]
    text = "\n".join(filter(None, lines))
    body = f'<div style="white-space:pre-wrap">{escape(text)}</div>'
    return {"text/plain": text, "text/html": _box(state, "pending", body)}


def settled(state: State) -> dict[str, Json]:
    question, decision = state.question, state.decision
    assert decision is not None
    status, answer, review = present.status(state), decision.answer, state.review
    chosen = f"<b>{escape(present.label(question, answer, True))}</b>" if answer else ""
    if review and review.answer and review.verdict == "overturned":
        status, struck = "overturned", chosen and f"<del>{chosen}</del> "
        chosen = f"{struck}<b>{escape(present.label(question, review.answer, True))}</b>"
    elif present.is_plain_verdict(state):
        chosen = ""
    headline = f"{pill(status, say(question.language, f'status_{status}'))} {escape(question.text)}"
    headline += chosen and f" → {chosen}"
    how = present.how(state)
    details = [how[:1].upper() + how[1:], wall(decision.at), question.id]
    if decision.decided_by == "human" and decision.reasoning and not question.private:
        details.insert(1, f"“{decision.reasoning}”")
    afterwards = [present.verdict(state, True)] if state.review else []
    afterwards += filter(None, [*present.progress(question), present.standing(state)])
    afterwards += [text for text, failed in present.whereabouts(state) if failed]
    body = f'<div>{headline}</div><div style="{_QUIET}">{escape(" · ".join(details))}</div>'
    notes = filter(None, [state.not_run, *afterwards])
    body += "".join(f"<div><i>{escape(line)}</i></div>" for line in notes)
    text = [f"{question.text} — {present.outcome(state, True)} [{question.id}]", *afterwards]
    if command := present.restore_command(state):
        words = say(question.language, "to_restore_here")
        cell = f"%load_ext hitl_jupyter\n%{command}"  # so that it also works after a restart
        body += f'<div>{escape(words)}</div><pre style="{_CELL}">{escape(cell)}</pre>'
        text += [words, cell]
    return {
        "text/plain": present.printable("\n".join(text)),
        "text/html": _box(state, status, body),
        MIME: {
            "id": question.id,
            "run": question.run,
            "question": question.text,
            "status": decision.status,
            "value": None if question.private else decision.answer and decision.answer.value,
            "decided_by": decision.decided_by,
            "decided_at": to_iso(decision.at),
            "review": state.review and state.review.verdict,
        },
    }


def _box(state: State, status: str, body: str) -> str:
    # A provisional choice differs in shape as well as in colour and wording.
    hue = colour(status)
    frame = f"border-left:3px solid {hue};background-color:{hue}12"
    if status == "provisional":
        frame = f"border:1.5px dashed {hue};background-color:{hue}1c"
    return (
        f'<div class="hitl-receipt hitl-{status}" lang="{state.question.language}" style="{frame};'
        "border-radius:6px;padding:6px 12px;margin:2px 0;max-width:720px;line-height:1.6;"
        f'box-sizing:border-box;overflow-wrap:anywhere">{body}</div>'
    )
