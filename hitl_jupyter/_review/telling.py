"""One decision in words, for the review in a notebook or a terminal, and for the report."""

from collections.abc import Sequence
from dataclasses import replace

from .._core import present
from .._core.model import Json, State
from .._core.times import wall
from .._core.words import say
from .._lineage.dependents import Cell, History
from .._log.reader import Entry


def in_language(entry: Entry, language: str) -> State:
    """The reader's language, which need not be the one that the run was set to."""
    return replace(entry.state, question=replace(entry.state.question, language=language))


def status(entry: Entry) -> str:
    return entry.status if entry.abandoned or entry.state.is_open else present.status(entry.state)


def summary(entries: Sequence[Entry], language: str) -> str:
    count = sum(entry.state.wants_a_look for entry in entries)
    key = {0: "awaiting_none", 1: "awaiting_one"}.get(count, "awaiting")
    return say(language, key, count=count)


def facts(entry: Entry, language: str) -> list[str]:
    """Who or what decided, and whether the phone was reached."""
    state = in_language(entry, language)
    decision, lines = state.decision, []
    if decision is not None:
        how = present.how(state)
        lines.append(f"{how[:1].upper()}{how[1:]} · {wall(decision.at, state.question.asked_at)}")
        if decision.decided_by == "human" and decision.reasoning:
            lines.append(f"“{decision.reasoning}”")
    elif entry.abandoned:
        lines.append(say(language, "abandoned"))
    if state.backup:
        lines.append(say(language, "backup_made", place=state.backup))
    if state.not_run:
        lines.append(state.not_run)
    if state.used and (default := state.question.default):
        lines.append(say(language, "used_default", label=default.label))
    if state.question.why and state.question.default:
        lines.append(present.reason(replace(state.question, note=None)))
    sent = {d.channel for d in state.deliveries if not d.error}
    # Once it has arrived, later trouble with a channel does not change that it did.
    state = replace(
        state, deliveries=tuple(d for d in state.deliveries if not (d.error and d.channel in sent))
    )
    lines += [text for text, _ in present.whereabouts(state)] or [say(language, "not_sent")]
    if state.advice is not None:
        lines.append(say(language, "arena_said", summary=state.advice.summary))
    return lines


def opinions(entry: Entry) -> list[str]:
    advice = entry.state.advice
    return [f"{who}: {said}" for who, said in advice.opinions] if advice else []


def verdict(entry: Entry, language: str) -> str:
    review = entry.state.review
    if review is None:
        return ""
    note = f" “{review.note}”" if review.note else ""
    taken = f" {say(language, 'taken_by', ids=', '.join(entry.taken_by[-5:]))}" * bool(
        entry.taken_by
    )
    return present.verdict(in_language(entry, language)) + note + taken


def cells(entry: Entry, history: History) -> list[Cell] | None:
    return history.since(entry.run, entry.state.question.id)


def rerun(entry: Entry, history: History, language: str) -> dict[str, Json] | None:
    """For an overturned decision, the cells to run again."""
    if entry.state.review is None or entry.state.review.verdict != "overturned":
        return None
    if (ran := cells(entry, history)) is None:
        return {"heading": say(language, "rerun_unknown"), "cells": [], "note": ""}
    listed = [
        {
            "prompt": f"[{cell.count or ' '}]",
            "title": cell.title,
            "why": say(language, "rerun_asks")
            if cell.asks
            else say(language, "rerun_uses", names=", ".join(cell.uses[:6])),
        }
        for cell in ran
        if cell.depends
    ]
    others = len(ran) - len(listed)
    note = [
        say(language, "rerun_others", count=others) if others else "",
        say(language, "estimate"),
    ]
    return {"heading": say(language, "rerun"), "cells": listed, "note": " ".join(note).strip()}


def as_text(entry: Entry, history: History, language: str) -> str:
    question, decision = entry.state.question, entry.state.decision
    chosen = f" → {decision.answer.label}" if decision and decision.answer else ""
    word = say(language, f"status_{status(entry)}").upper()
    lines = [f"{word}  {question.id}  {wall(question.asked_at)}  {question.origin.source}".rstrip()]
    body = [f"{question.text}{chosen}", *present.context_lines(question)]
    if len(question.choices) > 2 or question.kind == "choice":
        body += present.option_lines(in_language(entry, language).question)[:30]
    body += [*facts(entry, language), *opinions(entry), verdict(entry, language)]
    if again := rerun(entry, history, language):
        listed = (f"  {c['prompt']} {c['title']}  ({c['why']})" for c in again["cells"])
        body += [again["heading"], *listed, again["note"]]
    lines += [f"  {line}" for part in body for line in part.splitlines()]
    return present.printable("\n".join(lines))
