"""One decision in words, for the review in a notebook or a terminal, and for the report."""

from collections.abc import Sequence
from dataclasses import replace

from .._core import present
from .._core.model import Json
from .._core.times import wall
from .._core.words import say
from .._log.reader import Entry
from .lineage.dependents import History
from .runs import Shown


def summary(entries: Sequence[Entry], runs: Sequence[Shown], language: str) -> str:
    """How many of these runs died or failed, and how many of these decisions await a review."""
    failed = sum(bool(shown.record.failed_at) for shown in runs)
    failures = say(language, "failures_one" if failed == 1 else "failures", count=failed)
    count = sum(entry.state.wants_a_look for entry in entries)
    key = {0: "awaiting_none", 1: "awaiting_one"}.get(count, "awaiting")
    return f"{failures if failed else ''} {say(language, key, count=count)}".lstrip()


class Description:
    """It is in the reader's language, which need not be the one that the run was set to."""

    def __init__(self, entry: Entry, language: str, history: History) -> None:
        self.entry, self._language, self._history = entry, language, history
        self.question = replace(entry.state.question, language=language)
        self.state = replace(entry.state, question=self.question)
        decision, review = self.state.decision, self.state.review
        self._first_status = present.status(self.state) if decision else entry.status
        # The status and the answer as they are now. `struck` is the label that was overturned.
        self.status, self.struck = self._first_status, ""
        self.label = decision.answer.label if decision and decision.answer else ""
        if review and review.answer and review.verdict == "overturned":
            self.status, self.struck, self.label = "overturned", self.label, review.answer.label
        self.status_label = say(language, f"status_{self.status}")

    def facts(self) -> list[str]:
        """Who or what decided, and whether the phone was reached."""
        state, question, language = self.state, self.question, self._language
        lines = []
        if decision := state.decision:
            how = present.how(state)
            lines.append(f"{how[:1].upper()}{how[1:]} · {wall(decision.at, question.asked_at)}")
            if decision.decided_by == "human" and decision.reasoning:
                lines.append(f"“{decision.reasoning}”")
        elif self.entry.abandoned:
            lines.append(say(language, "abandoned"))
        lines += filter(None, [*present.progress(question), present.standing(state)])
        if state.is_open:
            lines += filter(None, [present.awaited(question)])
        if state.backup:
            lines.append(say(language, "backup_made", place=state.backup))
        if command := present.restore_command(state):
            lines.append(say(language, "to_restore_anywhere", command=command))
        if state.not_run:
            lines.append(state.not_run)
        if state.used and question.default:
            lines.append(say(language, "used_default", label=question.default.label))
        if question.why and question.default:
            lines.append(present.reason(replace(question, note=None)))
        # A channel that delivered the question counts as reached, even if it failed at other times.
        reached = {d.channel for d in state.deliveries if not d.error}
        deliveries = tuple(d for d in state.deliveries if not (d.error and d.channel in reached))
        channels = present.whereabouts(replace(state, deliveries=deliveries))
        lines += [text for text, _ in channels] or [say(language, "not_sent")]
        if state.advice is not None:
            lines.append(say(language, "arena_said", summary=state.advice.summary))
        return lines

    def opinions(self) -> list[str]:
        advice = self.state.advice
        return [f"{who}: {said}" for who, said in advice.opinions] if advice else []

    def verdict(self) -> str:
        if (review := self.state.review) is None:
            return ""
        text = present.verdict(self.state) + (f" “{review.note}”" if review.note else "")
        later = ", ".join(self.entry.taken_by[-5:])
        return f"{text} {say(self._language, 'taken_by', ids=later)}" if later else text

    def rerun(self) -> dict[str, Json] | None:
        """For an overturned decision, the cells to run again."""
        review, language = self.state.review, self._language
        if review is None or review.verdict != "overturned":
            return None
        if (ran := self._history.since(self.entry)) is None:
            return {"heading": say(language, "rerun_unknown"), "cells": [], "note": ""}
        listed = []
        for cell in (cell for cell in ran if cell.depends):
            names = ", ".join(cell.uses[:6])
            why = say(language, "rerun_asks" if cell.asks else "rerun_uses", names=names)
            listed.append({"prompt": f"[{cell.count or ' '}]", "title": cell.title, "why": why})
        note = say(language, "estimate")
        if others := len(ran) - len(listed):
            note = f"{say(language, 'rerun_others', count=others)} {note}"
        return {"heading": say(language, "rerun"), "cells": listed, "note": note}

    def as_text(self) -> str:
        """For a terminal. It begins with the decision as it was made, and ends with any review."""
        question, decision = self.question, self.state.decision
        status = say(self._language, f"status_{self._first_status}").upper()
        heading = f"{status}  {question.id}  {wall(question.asked_at)}  {question.origin.source}"
        chosen = f" → {decision.answer.label}" if decision and decision.answer else ""
        body = [f"{question.text}{chosen}", *present.context_lines(question.context)]
        if len(question.choices) > 2 or question.kind == "choice" or question.fields:
            body += present.option_lines(question)[:30]
        body += [*self.facts(), *self.opinions(), self.verdict()]
        if rerun := self.rerun():
            listed = (f"  {c['prompt']} {c['title']}  ({c['why']})" for c in rerun["cells"])
            body += [rerun["heading"], *listed, rerun["note"]]
        lines = [f"  {line}" for part in body for line in part.splitlines()]
        return present.printable("\n".join([heading.rstrip(), *lines]))
