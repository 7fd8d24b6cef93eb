"""A question as static output, which reads without a kernel, a widget or a style sheet."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import present
from .._core.times import to_iso, wall
from .._core.words import say
from .._table import escape

if TYPE_CHECKING:
    from .._core.model import Json, State

MIME = "application/vnd.hitl.decision+json"

# Dark enough for white text, and bright enough to show on a dark page.
_GREEN, _AMBER, _RED, _GREY, _BLUE = "#15803d", "#b45309", "#c62828", "#64748b", "#2563eb"
_LOOKS = {
    "answered": ("✓", _GREEN),
    "approved": ("✓", _GREEN),
    "denied": ("✕", _RED),
    "provisional": ("◐", _AMBER),
    "blocked": ("■", _RED),
    "cancelled": ("–", _GREY),
    "replayed": ("↻", _GREY),
    "scripted": ("↻", _GREY),
}
_QUIET = "color:var(--jp-ui-font-color2,#6b7280);font-size:0.9em"


def waiting(state: State, trouble: str = "") -> dict[str, Json]:
    """An open question, for wherever the dialog cannot be drawn."""
    lines = [present.as_text(state, outside=True)]
    lines += [text for text, _ in present.whereabouts(state)]
    lines += [
        trouble,
        present.how_to_answer(state.question),
    ]
    text = "\n".join(filter(None, lines))
    body = f'<div style="white-space:pre-wrap">{escape(text)}</div>'
    return {"text/plain": text, "text/html": _box(state, "pending", _BLUE, body)}


def settled(state: State) -> dict[str, Json]:
    question, decision = state.question, state.decision
    assert decision is not None
    status = present.status(state)
    icon, colour = _LOOKS[status]
    pill = (
        f'<span style="background-color:{colour};color:#fff;border-radius:10px;padding:1px 8px;'
        f'margin-right:6px;font-size:0.85em;font-weight:600;white-space:nowrap">'
        f"{icon} {say(question.language, f'status_{status}')}</span>"
    )
    headline = f"{pill} {escape(question.text)}"
    if decision.answer is not None and not present.is_plain_verdict(state):
        headline += f" → <b>{escape(present.label(question, decision.answer, True))}</b>"
    how = present.how(state)
    details = [how[:1].upper() + how[1:], wall(decision.at), question.id]
    if decision.decided_by == "human" and decision.reasoning and not question.private:
        details.insert(1, f"“{decision.reasoning}”")
    afterwards = [present.verdict(state, True)] if state.review else []
    afterwards += [text for text, failed in present.whereabouts(state) if failed]
    body = f'<div>{headline}</div><div style="{_QUIET}">{escape(" · ".join(details))}</div>'
    body += "".join(f"<div><i>{escape(line)}</i></div>" for line in afterwards)
    text = [f"{question.text} — {present.outcome(state, True)} [{question.id}]", *afterwards]
    return {
        "text/plain": present.printable("\n".join(text)),
        "text/html": _box(state, status, colour, body),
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


def _box(state: State, status: str, colour: str, body: str) -> str:
    # A provisional choice differs in shape as well as in colour and wording.
    frame = f"border-left:3px solid {colour};background-color:{colour}12"
    if status == "provisional":
        frame = f"border:1.5px dashed {colour};background-color:{colour}1c"
    return (
        f'<div class="hitl-receipt hitl-{status}" lang="{state.question.language}" style="{frame};'
        "border-radius:6px;padding:6px 12px;margin:2px 0;max-width:720px;line-height:1.6;"
        f'box-sizing:border-box;overflow-wrap:anywhere">{body}</div>'
    )
