"""Writes each question into the inbox, and hands in what is typed there."""

from collections.abc import Callable
from concurrent import futures

from ..._core import present
from ..._core.model import State
from ..._core.protocols import Channel, ChannelError
from ..._core.replies import plain
from ..._core.words import say
from .file import InboxFile
from .lines import OURS, Line

_SETTLING = 0.2  # an editor may be halfway through saving
_KEPT = 200


class Inbox(Channel):
    """Processes of one run share the file.

    `open_ids` gives all their open questions, and `use_once` is true for only the first of them
    to call it with a given name.
    """

    name = "inbox"

    def __init__(
        self,
        file: InboxFile,
        interval: float,
        open_ids: Callable[[], list[str]],
        use_once: Callable[[str], bool],
    ) -> None:
        self._file = file
        self._interval = min(max(interval, 0.1), 3600.0)
        self._open_ids, self._use_once = open_ids, use_once
        self._states: dict[str, State] = {}  # open, or still to be reviewed
        self._handled: set[str] = set()
        self._too_old: dict[str, set[str]] = {}  # for each open question, the lines before it
        self._changed_version: object = None

    def show(self, state: State) -> None:
        name = state.question.id
        before = self._states.get(name)
        if before is None and not state.is_open:
            return
        try:
            if before is None:
                self._file.refresh()
                bare = (line for line in self._file.answers if line.question_id is None)
                self._too_old[name] = {line.identity for line in bare}
                self._write_question(state)
            elif before.is_open and not state.is_open:
                self._too_old.pop(name, None)
                self._file.refresh()
                # Under another question's heading, it would invite a reply in the wrong place.
                if self._file.last_heading in (name, None):
                    self._file.append(_note(name, present.outcome(state, outside=True)))
                self._file.headings.discard(name)  # only open questions are looked for
        except OSError as error:
            raise ChannelError(f"{self._file.path}: {error.strerror}", retry=True) from None
        self._states[name] = state
        if not (state.is_open or state.wants_a_look):
            del self._states[name]
        for old in [n for n, kept in self._states.items() if not kept.is_open][:-_KEPT]:
            del self._states[old]

    def poll(self, final: bool) -> float | None:
        if not self._states:
            return None
        if self._file.has_changed and not final and self._changed_version != self._file.version():
            self._changed_version = self._file.version()
            return _SETTLING
        self._file.refresh()
        fresh = [line for line in self._file.answers if line.identity not in self._handled]
        self._refuse_contradictions(fresh)
        for line in fresh:
            if line.identity not in self._handled:
                self._take(line)
        for name, state in self._states.items():
            # An editor that had the file open has saved over the question.
            if state.is_open and name not in self._file.headings and name in self._open_ids():
                self._write_question(state)
        return self._interval

    def _refuse_contradictions(self, fresh: list[Line]) -> None:
        """If one save holds two different answers, neither counts, since either may be meant."""
        rivals: dict[str, list[Line]] = {}
        for line in fresh:
            if line.question_id and line.question_id in self._states and not line.is_command:
                rivals.setdefault(line.question_id, []).append(line)
        for name, found in rivals.items():
            if self._states[name].is_open and len({plain(line.text) for line in found}) > 1:
                self._handled.update(line.identity for line in found)
                self._hint(name, say(self._states[name].question.language, "inbox_two"))

    def _take(self, line: Line) -> None:
        name = line.question_id or self._owner_of_bare(line)
        if name is None or name not in self._states:
            return
        self._handled.add(line.identity)
        if line.question_id is None and not self._use_once(line.reply_id):
            return
        question = self._states[name].question
        final = not question.reversible or any(c.is_final for c in question.choices)
        if line.loose and final and len(self._states) > 1:  # it may be meant for another
            self._hint(name, say(question.language, "inbox_loose", id=name))
            return
        try:
            outcome = self.sink.hear(line.reply(name)).result(3)
        except futures.TimeoutError:
            return
        if outcome.kind not in ("accepted", "duplicate"):
            self._hint(name, outcome.message)

    def _owner_of_bare(self, line: Line) -> str | None:
        """The one open question, if the line is newer than it."""
        names = self._open_ids()
        ours = [n for n in names if n in self._too_old and line.identity not in self._too_old[n]]
        if ours and len(names) == 1:
            return ours[0]
        if ours:
            # Mark it as used, or it would later answer whichever question is left open last.
            self._handled.add(line.identity)
            if self._use_once(line.reply_id):
                which = say(self._states[ours[0]].question.language, "inbox_which")
                self._file.append(f"\n# {OURS} {which}\n")
        return None

    def _write_question(self, state: State) -> None:
        question = state.question
        title = " ".join(present.printable(question.text).split())
        terms = present.as_text(state, outside=True).split("\n")[question.text.count("\n") + 1 :]
        quoted = "".join(f"{OURS} {line.strip()}  \n" for line in terms)
        entry = f"\n## {question.id} · {title}\n\n{quoted}\nDECISION: \n\nREASONING: \n"
        preamble = f"# {OURS} {say(question.language, 'inbox_title')}\n"
        self._file.append(entry if self._file.version() else preamble + entry)

    def _hint(self, name: str, message: str) -> None:
        """Repeats the question's heading, since the next answer will be typed below the hint."""
        slot = "\nDECISION: \n" if self._states[name].is_open else ""
        self._file.append(f"\n## {name}\n{_note(name, message)}{slot}")


def _note(name: str, message: str) -> str:
    return f"\n{OURS} {name}: {' '.join(message.split())}\n"
