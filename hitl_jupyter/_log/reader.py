"""Reads a log folder back: journals first, then claims and leases for what they leave open."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .._core.model import Advice, Answer, Decision, Delivery, Json, Question, State
from . import claims, codec, files, layout, lease, moves
from .journal import outline
from .layout import RunFolder

Warn = Callable[[str], None]
_LOST = "(the question's line is damaged)"
_DAMAGE = (AttributeError, LookupError, OverflowError, TypeError, ValueError, RecursionError)


@dataclass(frozen=True)
class Entry:
    """One question as the log has it."""

    state: State
    run: RunFolder
    abandoned: bool = False
    taken_by: tuple[str, ...] = ()  # later questions that silence settled with its correction

    @property
    def status(self) -> str:
        if self.abandoned:
            return "abandoned"
        return self.state.decision.status if self.state.decision else "pending"


def entries(roots: Iterable[Path], warn: Warn, *, private: bool = True) -> list[Entry]:
    """Every question in these log folders, oldest first. Without `private`, as git has them."""
    runs = [run for root in roots for run in layout.runs(root)]
    found = _fold(((run, path) for run in runs for path in run.journals()), warn, private=private)
    takers: dict[str, list[str]] = {}
    for state in (entry.state for entry in found if entry.state.question.correction_of):
        if state.used or (state.decision and state.decision.decided_by == "default"):
            takers.setdefault(state.question.correction_of or "", []).append(state.question.id)
    return [
        replace(entry, taken_by=tuple(ids))
        if (ids := takers.get(entry.state.question.id))
        else entry
        for entry in found
    ]


def journal(path: Path, warn: Warn) -> list[Entry]:
    run = RunFolder(path.parent)
    private = [each for each in run.journals() if each == run.private_journal(path.stem)]
    return _fold([(run, each) for each in [*private, path]], warn)


def log_folder(folder: Path) -> Path:
    """A project's folder stands for the log in it."""
    return folder / ".hitl" if (folder / ".hitl").is_dir() else folder


def pending(roots: Iterable[Path]) -> list[Entry]:
    """The open questions. Its cost does not grow with the number of settled ones."""
    found = {}  # by id, since one whose writer has moved is posted twice
    for run in (run for root in roots for run in layout.runs(root)):
        for name in files.names(run.open_questions):
            entry = posted(run, name.removesuffix(".json"))
            if entry is not None and entry.status == "pending":
                found[entry.state.question.id] = entry
    return _in_order(found.values())


def posted(run: RunFolder, question_id: str) -> Entry | None:
    """A question from its posting, which lasts until its owner has logged the decision."""
    posting = files.read(moves.posting(run, question_id))
    try:
        state = _asked(posting["question"])
        deliveries = tuple(map(_delivery, posting["question"].get("deliveries", ())))
    except _DAMAGE:
        return None
    return _completed(replace(state, deliveries=deliveries), run)


def find(run: RunFolder, question_id: str, warn: Warn) -> Entry | None:
    if (entry := posted(run, question_id)) and entry.status == "pending":
        return entry
    homes = moves.homes(run, layout.writer_of(question_id))
    found = _fold(((home, path) for home in homes for path in home.journals()), warn, question_id)
    return found[0] if found else entry


def with_context(entry: Entry) -> Entry:
    """Add the context, where it has been kept: git does not carry it."""
    question = entry.state.question
    context = files.read(entry.run.context(question.id)) or ()
    question = codec.load_question(codec.dump_question(question), context)
    return replace(entry, state=replace(entry.state, question=question))


def _fold(
    journals: Iterable[tuple[RunFolder, Path]],
    warn: Warn,
    only: str | None = None,
    *,
    private: bool = True,
) -> list[Entry]:
    states: dict[str, State] = {}
    homes: dict[str, RunFolder] = {}
    early: list[tuple[RunFolder, str, Json]] = []  # another process's journal may be read first
    whole: set[str] = set()  # private questions whose outlines are not needed

    def shown(line: Json, question: Question) -> Json:
        return line if private or not question.private else outline(line, question)

    def take(place: str, line: Json) -> None:
        try:
            state = states[line["id"]]
            states[line["id"]] = _apply(state, shown(line, state.question))
        except _DAMAGE:
            warn(f"{place}: skipped a damaged line.")

    for run, path in journals:
        for place, line in _lines(path, warn, only):
            if line.get("outline") and line["id"] in whole:
                continue
            if line["event"] == "asked":
                if path.suffix == ".private":
                    whole.add(line["id"])
                try:
                    state = _asked(line["question"])
                    if (lesser := shown(line, state.question)) is not line:
                        state = _asked(lesser["question"])
                    states.setdefault(line["id"], state)
                    homes[line["id"]] = run
                except _DAMAGE:
                    warn(f"{place}: skipped a damaged line.")
            elif line["id"] in states:
                take(place, line)
            else:
                early.append((run, place, line))
    for run, _, line in early:
        if line["event"] == "decided" and line["id"] not in states:
            with contextlib.suppress(*_DAMAGE):  # its question's line was lost, and warned of
                lost = Question(
                    line["id"], run.path.name, _LOST, _LOST, codec.load_time(line["at"])
                )
                states[lost.id], homes[lost.id] = State(lost, None), run
    for _, place, line in early:
        if line["id"] in states:
            take(place, line)
    return _in_order(_completed(state, homes[name]) for name, state in states.items())


def _lines(path: Path, warn: Warn, only: str | None) -> Iterator[tuple[str, Json]]:
    wanted = b"" if only is None else f'"{only}"'.encode()
    try:
        file = path.open("rb")
    except OSError as error:
        warn(f"{path}: skipped, since it cannot be read ({error.strerror}).")
        return
    with file:
        for number, raw in enumerate(file, 1):
            if not raw.strip() or wanted not in raw:
                continue
            try:
                line = json.loads(raw)
                newer = line["v"] > codec.VERSION
                if not newer and not (isinstance(line["id"], str) and line["event"]):
                    raise ValueError
            except _DAMAGE:
                kind = "a damaged" if raw.endswith(b"\n") else "an unfinished"
                warn(f"{path}:{number}: skipped {kind} line.")
                continue
            if newer:
                warn(
                    f"{path}: skipped what is in log format {line['v']}, since this release reads "
                    f"up to {codec.VERSION}. Upgrade hitl-jupyter to read it."
                )
            elif only in (None, line["id"]):
                yield f"{path}:{number}", line


def _asked(data: Json) -> State:
    deadline = None if data["deadline"] is None else codec.load_time(data["deadline"])
    question = codec.load_question(data)
    _check(question, question.default)
    return State(question, deadline)


def _check(question: Question, answer: Answer | None) -> None:
    if (
        answer
        and question.text != _LOST
        and not set(answer.picks) <= {*range(len(question.choices))}
    ):
        raise ValueError("no such option")


def _delivery(data: Json) -> Delivery:
    return Delivery(
        str(data["channel"]), codec.load_time(data["at"]), data["error"] and str(data["error"])
    )


def _apply(state: State, line: Json) -> State:
    """Each event can be applied twice, as when a merge has doubled a line."""
    if isinstance(line.get("reply"), str):
        state = replace(state, seen=state.seen | {line["reply"]})
    match line["event"]:
        case "decided" if state.decision is None:
            decision = codec.load_decision(line)
            _check(state.question, decision.answer)
            return replace(state, decision=decision)
        case "delivery" if (delivery := _delivery(line)) not in state.deliveries:
            remote = tuple(
                {*state.remote, delivery.channel} - {"console", "dialog", "inbox", "terminal"}
            )
            return replace(state, deliveries=(*state.deliveries, delivery), remote=remote)
        case "advice":
            opinions = tuple((who, said) for who, said in line["opinions"])
            return replace(state, advice=Advice(line["pick"], line["summary"], opinions))
        case "used":
            return replace(state, used=True)
        case "acted":
            backup, not_run = (line[name] and str(line[name]) for name in ("backup", "not_run"))
            return replace(state, backup=backup, not_run=not_run)
        case "escalated":
            return replace(state, escalated=line["reason"])
        case "extended":
            return replace(
                state, deadline=max(state.deadline or 0, codec.load_time(line["deadline"]))
            )
        case "reviewed":
            review = codec.load_review(line)
            _check(state.question, review.answer)
            if state.review is None or review.at >= state.review.at:
                return replace(state, review=review)
    return state


def _completed(state: State, run: RunFolder) -> Entry:
    if state.decision is not None:
        return Entry(state, run)
    # The lease is read before the claim: an owner that settles meanwhile then shows as settled.
    run = moves.present(run, state.question.id)
    path = moves.posting(run, state.question.id)
    try:
        held = lease.is_held((files.read(path) or {}).get("owner"), path)
    except _DAMAGE:
        held = False
    decision = claims.read(run, state.question.id)
    abandoned = not held and not decision
    if abandoned and state.used:  # the code went on with the default, as if it had exited
        decision = Decision("cancelled", state.question.asked_at, reasoning="The process died.")
    return Entry(replace(state, decision=decision), run, abandoned)


def _in_order(found: Iterable[Entry]) -> list[Entry]:
    def moment(entry: Entry) -> tuple[float, int, str]:
        question = entry.state.question
        return question.asked_at, len(question.id), question.id

    return sorted(found, key=moment)
