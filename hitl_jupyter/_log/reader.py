"""Reads a log folder back: journals first, then claims and leases for what they leave open."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from .._core.model import Advice, Answer, Delivery, Json, Question, Resolution, State
from .._util import files
from . import claims, codec, layout, lease, moves, search
from .journal import outline
from .layout import RunFolder

Warn = Callable[[str], None]
Order = tuple[float, int, str]
_LOST = "(the question's line is damaged)"
_LOCAL_CHANNELS = {"console", "dialog", "inbox", "terminal"}
DAMAGE = (AttributeError, LookupError, OverflowError, TypeError, ValueError, RecursionError)


@dataclass(frozen=True)
class Entry:
    """One question as the log has it."""

    state: State
    run: RunFolder
    abandoned: bool = False
    taken_by: tuple[str, ...] = ()  # later questions that silence settled with its correction

    @property
    def id(self) -> str:
        return self.state.question.id

    @property
    def status(self) -> str:
        if self.abandoned:
            return "abandoned"
        return self.state.decision.status if self.state.decision else "pending"


@dataclass
class Notes:
    """What a reading tells of the folders themselves."""

    ids: dict[RunFolder, set[str]] = field(default_factory=dict)  # that their lines name
    unfinished: set[RunFolder] = field(default_factory=set)  # with an open or a private question


def entries(roots: Iterable[Path], warn: Warn, *, private: bool = True) -> list[Entry]:
    """Every question in these log folders, oldest first. Without `private`, as git has them."""
    found, _ = survey([run for root in roots for run in layout.runs(root)], warn, private=private)
    return with_takers(found, taken_by(takings(found)))


def survey(runs: Iterable[RunFolder], warn: Warn, *, private: bool) -> tuple[list[Entry], Notes]:
    """These runs' questions, as yet without `taken_by`."""
    journals, notes = ((run, path) for run in runs for path in run.journals()), Notes()
    return _fold(journals, warn, private=private, notes=notes), notes


def takings(found: Iterable[Entry]) -> list[tuple[Order, str]]:
    """The questions that silence settled with a correction, and whose correction it was."""
    return [
        (order(entry), state.question.correction_of)
        for entry in found
        if (state := entry.state).question.correction_of
        and (state.used or (state.decision and state.decision.decided_by == "default"))
    ]


def taken_by(taken: Iterable[tuple[Order, str]]) -> dict[str, list[str]]:
    takers: dict[str, list[str]] = {}
    for (*_, taker), corrected in sorted(taken):
        takers.setdefault(corrected, []).append(taker)
    return takers


def with_takers(found: list[Entry], takers: dict[str, list[str]]) -> list[Entry]:
    return [replace(e, taken_by=tuple(takers[e.id])) if e.id in takers else e for e in found]


def with_key(roots: Iterable[Path], key: str, warn: Warn) -> list[Entry]:
    """The questions with this key. Runs that never name it are passed over without parsing."""
    wanted = [files.encode(key).strip()]
    runs = (run for root in roots for run in layout.runs(root) if search.mentions(run, wanted))
    journals = ((run, path) for run in runs for path in run.journals())
    return [entry for entry in _fold(journals, warn) if entry.state.question.key == key]


def one_for_each_series(found: Iterable[Entry]) -> list[Entry]:
    """A series is stood for by its last question, which is its end if it had one."""
    return list({entry.state.question.place: entry for entry in found}.values())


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
                found[entry.id] = entry
    return in_order(found.values())


def posted(run: RunFolder, question_id: str) -> Entry | None:
    """A question from its posting, which lasts until its owner has logged the decision."""
    posting = files.read(moves.posting(run, question_id))
    try:
        state = _asked(posting["question"])
        deliveries = tuple(map(_delivery, posting["question"].get("deliveries", ())))
    except DAMAGE:
        return None
    return _completed(replace(state, deliveries=deliveries), run)


def find(run: RunFolder, question_id: str, warn: Warn = lambda message: None) -> Entry | None:
    if (entry := posted(run, question_id)) and entry.status == "pending":
        return entry
    runs = moves.folders(run, question_id)
    found = _fold(((each, path) for each in runs for path in each.journals()), warn, question_id)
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
    notes: Notes | None = None,
) -> list[Entry]:
    """Apply each line to its question's state. With `only`, read that one question."""
    states: dict[str, State] = {}
    runs: dict[str, RunFolder] = {}
    early: list[tuple[RunFolder, str, Json]] = []  # another process's journal may be read first
    whole: set[str] = set()  # private questions whose outlines are not needed

    def take(run: RunFolder, place: str, line: Json) -> None:
        name, is_new = line["id"], line["event"] == "asked"
        try:
            state = _asked(line["question"]) if is_new else states[name]
            if state.question.private and not private:
                line = outline(line, state.question)
                state = _asked(line["question"]) if is_new else state
            if is_new:
                states.setdefault(name, state)
                runs[name] = run
            else:
                states[name] = _apply(state, line)
        except DAMAGE:
            warn(f"{place}: skipped a damaged line.")

    notes = notes or Notes()
    for run, path in journals:
        named, is_private = notes.ids.setdefault(run, set()), path.suffix == ".private"
        for place, line in lines(path, warn, only):
            named.add(line["id"])
            if line.get("outline") and line["id"] in whole:
                continue
            if line["event"] == "asked" and is_private:
                whole.add(line["id"])
            if line["event"] == "asked" or line["id"] in states:
                take(run, place, line)
            else:
                early.append((run, place, line))
    for run, _, line in early:
        if line["event"] == "decided" and (name := line["id"]) not in states:
            with contextlib.suppress(*DAMAGE):  # its "asked" line was damaged
                lost = Question(name, run.path.name, _LOST, _LOST, codec.load_time(line["at"]))
                states[name], runs[name] = State(lost, None), run
    for run, place, line in early:
        if line["id"] in states:
            take(run, place, line)
    notes.unfinished = {runs[n] for n, s in states.items() if s.is_open or s.question.private}
    return in_order(_completed(state, runs[name]) for name, state in states.items())


def lines(path: Path, warn: Warn, only: str | None = None) -> Iterator[tuple[str, Json]]:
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
            except DAMAGE:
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
    options = range(len(question.choices))
    if answer and question.text != _LOST and not all(pick in options for pick in answer.picks):
        raise ValueError("no such option")


def _delivery(data: Json) -> Delivery:
    error = data["error"] and str(data["error"])
    return Delivery(str(data["channel"]), codec.load_time(data["at"]), error)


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
            remote = tuple({*state.remote, delivery.channel} - _LOCAL_CHANNELS)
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
            deadline = codec.load_time(line["deadline"])
            return replace(state, deadline=max(state.deadline or 0, deadline))
        case "reviewed":
            review = codec.load_review(line)
            _check(state.question, review.answer)
            if state.review is None or review.at >= state.review.at:
                return replace(state, review=review)
    return state


def _completed(state: State, run: RunFolder) -> Entry:
    """Where the journals have no decision, look for a claim, or for the death of its process."""
    if state.decision is not None:
        return Entry(state, run)
    # The lease is read before the claim: an owner that settles meanwhile then shows as settled.
    run = moves.folders(run, state.question.id)[-1]
    path = moves.posting(run, state.question.id)
    try:
        held = lease.is_held((files.read(path) or {}).get("owner"), path)
    except DAMAGE:
        held = False
    decision = claims.read(run, state.question.id)
    abandoned = not held and not decision
    if abandoned and state.used:  # the code went on with the default, as if it had exited
        decision = Resolution("cancelled", state.question.asked_at, reasoning="The process died.")
    return Entry(replace(state, decision=decision), run, abandoned)


def in_order(found: Iterable[Entry]) -> list[Entry]:
    return sorted(found, key=order)


def order(entry: Entry) -> Order:
    question = entry.state.question
    return question.asked_at, len(question.id), question.id
