"""See what was decided without you, and confirm or overturn it. A review undoes nothing.

examples:
  hitl review
  hitl review k7m2p-1 --confirm
  hitl review k7m2p-2 --overturn 1e-4 --note "5e-5 is too slow for this model"
"""

import argparse
from dataclasses import asdict

from .. import _wiring
from .._channels import terminal
from .._core.errors import UsageError
from .._core.model import Json, Reply
from .._core.words import say
from .._lineage.dependents import History
from .._log import reader
from .._log.reader import Entry
from .._review import telling, timeline
from .._review.reviewer import Reviewer
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", nargs="?", metavar="ID", help="only this decision")
    add("--confirm", action="store_true", help="it was right")
    add("--overturn", metavar="VALUE", help="it should have been this")
    add("--note", metavar="TEXT", help="kept with the review")
    add("--run", help="only this run: its id, a part of it, or 'last'")
    add("--all", action="store_true", help="also minor decisions, and runs with nothing to review")
    shared.add_json(parser)
    shared.add_folder(parser)


def command(options: argparse.Namespace) -> int:
    reviewer = Reviewer(shared.roots(options))
    entries = _entries(reviewer, options)
    _show(reviewer, entries, options)
    if not options.json and terminal.is_attached():
        _go_through(reviewer, list(filter(timeline.awaits, entries)))
    return 0


def magic(options: argparse.Namespace) -> None:
    reviewer = Reviewer(shared.roots(options))
    entries = _entries(reviewer, options)
    in_words = options.json or options.confirm or options.overturn is not None or not entries
    if in_words or not _wiring.current().front.show_review(reviewer, entries):
        _show(reviewer, entries, options)


def _entries(reviewer: Reviewer, options: argparse.Namespace) -> list[Entry]:
    verdicts = options.confirm + (options.overturn is not None)
    if verdicts > 1:
        raise UsageError("Give --confirm or --overturn, not both.")
    if (verdicts and not options.id) or (options.note and not verdicts):
        raise UsageError("Write ID --confirm or ID --overturn VALUE, with any --note.")
    if verdicts:
        return [reviewer.judge(_reply(options.id, options.overturn, options.note))]
    entries = reviewer.entries()
    if options.id:
        return [reviewer.find(options.id)]
    return timeline.timeline(shared.of_run(entries, options.run), everything=options.all)


def _reply(question_id: str, value: str | None, note: str | None) -> Reply:
    return Reply(
        question_id, "cli", "default" if value is None else "answer", text=value, reasoning=note
    )


def _show(reviewer: Reviewer, entries: list[Entry], options: argparse.Namespace) -> None:
    history, language = History(), reviewer.language

    def extras(entry: Entry) -> dict[str, Json]:
        cells = telling.cells(entry, history)
        listed = [{**asdict(cell), "depends": cell.depends} for cell in cells] if cells else None
        return {"awaits_review": timeline.awaits(entry), "cells": listed}

    if options.json:
        shared.print_json(entries, extras)
        return
    parts = [telling.as_text(reader.with_context(entry), history, language) for entry in entries]
    if not options.id:
        parts.insert(0, telling.summary(entries, language))
    if first := next(filter(timeline.awaits, entries), None):
        parts.append(say(language, "review_how", id=first.state.question.id))
    print("\n\n".join(parts))


def _go_through(reviewer: Reviewer, queue: list[Entry]) -> None:
    history = History()
    for entry in queue:
        name = entry.state.question.id
        while True:
            try:
                choice = input(f"\n{name}: [c]onfirm, [o]verturn, Enter to skip, [q]uit: ")
                choice = choice.strip().lower()[:1]
                if choice == "q":
                    return
                if choice in ("c", "o"):
                    value = input("It should have been: ") if choice == "o" else None
                    judged = reviewer.judge(_reply(name, value, input("Note (optional): ")))
                    print(telling.as_text(judged, history, reviewer.language))
                break
            except UsageError as error:
                print(error)
            except EOFError:
                return
