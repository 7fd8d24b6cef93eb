"""See how runs ended, and confirm or overturn what was decided without you. It undoes nothing.

examples:
  hitl review
  hitl review k7m2p-1 --confirm
  hitl review k7m2p-1 k7m2p-4 --confirm
  hitl review --all --confirm
  hitl review k7m2p-2 --overturn 1e-4 --note "5e-5 is too slow for this model"
"""

import argparse
from dataclasses import asdict, replace

from .._app import App
from .._channels import terminal
from .._core.errors import UsageError
from .._core.model import Action, Json, Question, Reply
from .._core.words import say
from .._log import reader
from .._log.decisions import row
from .._log.reader import Entry
from .._review.description import Description, summary
from .._review.lineage.dependents import History
from .._review.reviewer import Reviewer
from .._review.run_description import RunDescription
from .._review.runs import Shown
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", nargs="*", metavar="ID", help="only these decisions")
    add("--confirm", action="store_true", help="they were right; with --all, all that await review")
    add("--ask-again", action="store_true", help="end a “same for the rest of this run”")
    add("--overturn", metavar="VALUE", help="it should have been this")
    add("--note", metavar="TEXT", help="kept with the review")
    add("--run", help="only this run: its name, its id, a part of its id, or 'last'")
    add("--all", action="store_true", help="also minor decisions, and runs with nothing to review")
    shared.add_flags(parser, "--json", "--dir")


def command(app: App, options: argparse.Namespace) -> None:
    reviewer = Reviewer(app.env, app.channels, app.run, shared.roots(app, options))
    entries, runs = _chosen(reviewer, options)
    _show(reviewer, entries, runs, options)
    if not options.json and terminal.is_attached():
        _prompt_for_verdicts(reviewer, entries)


def magic(app: App, options: argparse.Namespace) -> None:
    reviewer = Reviewer(app.env, app.channels, app.run, shared.roots(app, options))
    entries, runs = _chosen(reviewer, options)
    in_words = options.json or options.confirm or options.ask_again or options.overturn is not None
    if in_words or not (entries or runs) or not app.front.show_review(reviewer, entries, runs):
        _show(reviewer, entries, runs, options)


def _chosen(reviewer: Reviewer, options: argparse.Namespace) -> tuple[list[Entry], list[Shown]]:
    names = options.id
    verdicts = options.confirm + options.ask_again + (options.overturn is not None)
    if verdicts > 1:
        raise UsageError("Give --confirm or --overturn or --ask-again, not both.")
    if options.confirm and (names == ["all"] or (options.all and not names)):
        awaiting = _awaiting(reviewer.overview(options.run)[0])
        return reviewer.confirm([each.id for each in awaiting], "cli", options.note), []
    if (verdicts and not names) or (options.note and not verdicts):
        raise UsageError(
            "Write ID --confirm, --all --confirm or ID --overturn VALUE, with any --note."
        )
    if options.confirm:
        return reviewer.confirm(names, "cli", options.note), []
    if verdicts and len(names) > 1:
        raise UsageError("Only --confirm takes several ids.")
    if verdicts:
        reply = _reply(names[0], options.overturn, options.note)
        return [reviewer.judge(replace(reply, action="again") if options.ask_again else reply)], []
    if names:
        return list(map(reviewer.one, names)), []
    return reviewer.overview(options.run, everything=options.all)


def _reply(question_id: str, value: str | None, note: str | None) -> Reply:
    action: Action = "default" if value is None else "answer"
    return Reply(question_id, "cli", action, text=value, reasoning=note)


def _show(
    reviewer: Reviewer, entries: list[Entry], runs: list[Shown], options: argparse.Namespace
) -> None:
    history, language = History(), reviewer.language
    if options.json:
        shared.print_json(_row(entry, history) for entry in entries)
        return
    parts = [Description(reader.with_context(e), language, history).as_text() for e in entries]
    told = [RunDescription(shown, language).as_text() for shown in runs]
    failed = sum(bool(shown.record.failed_at) for shown in runs)  # these come first
    if not options.id:
        parts = [summary(entries, runs, language), *told[:failed], *parts, *told[failed:]]
    if awaiting := _awaiting(entries):
        how = "review_how_series" if awaiting[0].ends_series else "review_how"
        parts.append(say(language, how, id=awaiting[0].id))
    print("\n\n".join(parts))


def _row(entry: Entry, history: History) -> dict[str, Json]:
    cells = [{**asdict(cell), "depends": cell.depends} for cell in history.since(entry) or ()]
    return row(entry) | {"awaits_review": entry.state.wants_a_look, "cells": cells or None}


def _awaiting(entries: list[Entry]) -> list[Question]:
    return [entry.state.question for entry in entries if entry.state.wants_a_look]


def _prompt_for_verdicts(reviewer: Reviewer, entries: list[Entry]) -> None:
    history = History()
    for name in (each.id for each in _awaiting(entries)):
        while True:
            try:
                choice = input(f"\n{name}: [c]onfirm, [o]verturn, Enter to skip, [q]uit: ")
                choice = choice.strip().lower()[:1]
                if choice == "q":
                    return
                if choice in ("c", "o"):
                    value = input("It should have been: ") if choice == "o" else None
                    judged = reviewer.judge(_reply(name, value, input("Note (optional): ")))
                    print(Description(judged, reviewer.language, history).as_text())
                break
            except UsageError as error:
                print(error)
            except EOFError:
                return
