"""The values that pass between the parts. All are immutable and hold only plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from .words import say

Json = Any
Action = Literal["answer", "default", "extend", "stop", "skip", "back", "same", "again"]
COMMANDS: dict[str, Action] = {"/more": "extend", "/stop": "stop", "/skip": "skip"}
COMMANDS |= {"/back": "back", "/same": "same", "/again": "again"}
WENT_BACK = "Went back to the item before."
AT_THE_RUN = ("dialog", "terminal", "cli", "inbox")  # the channels that are no chat
RISKS = ("low", "medium", "high", "critical")


@dataclass(frozen=True, slots=True)
class Choice:
    """An option as it is shown and logged. The object itself stays with the caller."""

    value: Json
    label: str
    consequence: str | None = None
    risk: str | None = None
    reversible: bool | None = None
    alias: str | None = None  # another name that a reply may use, such as an enum member's value

    @property
    def is_final(self) -> bool:
        """A critical risk counts as irreversible unless its author says otherwise."""
        return self.reversible is False or (self.reversible is None and self.risk == "critical")


@dataclass(frozen=True)
class Block:
    """One piece of context, as it was when the question was asked."""

    kind: Literal["text", "code", "fields", "table", "image"]
    title: str = ""
    text: str = ""  # for an image, its base64; for a table, a note on what was left out
    # A table's first row is its heading. An image's rows stand in where it cannot be shown.
    rows: tuple[tuple[str, ...], ...] = ()
    mime: str = ""
    marks: tuple[int, ...] = ()  # lines of code to highlight, from 1
    alert: bool = False  # text that is drawn as a banner
    folded: bool = False  # the dialog shows only its title until it is opened
    option: int | None = None  # the one that it is a preview of


@dataclass(frozen=True)
class FormField:
    name: str
    value: Json  # as the code gave it
    type: str | None = None  # as in Bounds, or "any". With None, it cannot be edited.
    min: float | None = None
    max: float | None = None
    choices: tuple[Json, ...] = ()
    optional: bool = False  # it may be None
    is_list: bool = False  # the type and the bounds are those of its items


@dataclass(frozen=True)
class Series:
    """A question's place among those that share one dialog and one card."""

    id: str
    done: int
    total: int
    can_go_back: bool = False
    on_phone: bool = False  # it goes there at once
    is_end: bool = False  # it is never asked, and its answer is every item's label


@dataclass(frozen=True)
class Answer:
    """Chosen options and typed text. With neither, it is a default that is no option."""

    value: Json
    label: str
    picks: tuple[int, ...] = ()
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a question comes from."""

    host: str = ""
    source: str = ""  # the notebook's or the script's name
    started_at: float = 0.0
    command: str = ""  # runs it again
    cell: int | None = None  # counts the cells run, so that a rerun can be told from a loop
    user: str = ""
    script: str = ""  # tells the notebook or script from others in the project, if anything can
    name: str = ""  # the run's, if the code gave it one

    @property
    def title(self) -> str:
        """What to call the run."""
        return self.name or self.source.rpartition(".")[0] or self.source or "python"


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    run: str
    key: str
    text: str
    asked_at: float
    # A confirmation's choices are True, then False, then any other ways to approve (also True).
    # An input has none.
    kind: Literal["choice", "confirm", "input"] = "choice"
    choices: tuple[Choice, ...] = ()
    default: Answer | None = None
    why: str | None = None
    type: str | None = None  # the name of what typed text must parse as
    multiple: bool = False
    other: bool = False
    severity: str = "normal"
    risk: str | None = None
    reversible: bool = True
    private: bool = False
    secret: bool = False  # its answer is taken only at the keyboard, and is never stored
    blocking: bool = True
    skips: bool = False  # a block leaves its cell unrun, and the run goes on
    collective: bool = False  # all ranks of a job share it
    withheld: bool = False  # it is private, and this copy of the log lacks its options
    correction_of: str | None = None  # the overturned decision that gave it its default
    note: str | None = None  # added by us, such as the last decision with this key
    context: tuple[Block, ...] = ()
    language: str = "en"
    origin: Origin = Origin()
    min: float | None = None  # of a typed number
    max: float | None = None
    fields: tuple[FormField, ...] = ()  # an input that has some is a form
    series: Series | None = None
    subject: str | None = None  # a digest of the item, the items or the form that it is about
    approvers: tuple[str, ...] = ()
    same: Answer | None = None  # the last one under this key, which may be made to stand
    # How long it waits, and what silence then does. policy.py fills these in.
    wait: float | None = None
    fallback: str = "block"
    must_answer: str | None = None  # why silence cannot settle it
    named_only: bool = False  # a reply must name it, by a button, a quote or its id
    escalates: bool = True

    @property
    def takes_text(self) -> bool:
        return self.kind == "input" or self.other

    @property
    def takes_numbers(self) -> bool:
        return self.takes_text and self.type in ("int", "float")

    @property
    def is_item(self) -> bool:
        return self.series is not None and not self.series.is_end

    @property
    def ends_series(self) -> bool:
        return self.series is not None and self.series.is_end

    @property
    def place(self) -> str:
        """Names its dialog and its card."""
        return self.series.id if self.series else self.id

    @property
    def free_default(self) -> Answer | None:
        """A default that is none of the options, and so needs a button of its own."""
        return None if self.series or (self.default and self.default.picks) else self.default

    @property
    def extras(self) -> tuple[Action, ...]:
        """What it offers besides an answer, more time and Stop."""
        if self.series is None:
            return ("same",) if self.same else ()
        return ("back", "skip") if self.series.can_go_back else ("skip",)

    def pick(self, *picks: int) -> Answer:
        chosen = [self.choices[index] for index in picks]
        value = [choice.value for choice in chosen] if self.multiple else chosen[0].value
        label = ", ".join(choice.label for choice in chosen) or say(self.language, "nothing")
        return Answer(value, label, picks)

    def is_irreversible(self, answer: Answer) -> bool:
        """Whether acting on this answer cannot be undone. A denial is never irreversible."""
        if self.kind == "confirm":
            return answer.value is True and not self.reversible
        return not self.reversible or any(self.choices[index].is_final for index in answer.picks)

    def safe_picks(self) -> list[int]:
        """What the arena may choose from: the default, and options marked reversible."""
        if self.default is None or self.fallback != "arena" or self.multiple:
            return []
        declared = {*self.default.picks, *(i for i, c in enumerate(self.choices) if c.reversible)}
        if self.kind == "confirm":
            declared.add(1)  # denial does nothing
        return [index for index in sorted(declared) if not self.is_irreversible(self.pick(index))]

    def is_critical(self, answer: Answer) -> bool:
        """Whether this answer must be given twice, or with the phrase."""
        if self.kind == "confirm":
            return answer.value is True and self.risk == "critical"
        return any(self.choices[index].risk == "critical" for index in answer.picks)

    def is_final(self, answer: Answer) -> bool:
        """Whether only a known person, while the question is open, may give this answer."""
        needs_approver = bool(self.approvers) and answer.value is True
        return self.is_irreversible(answer) or self.is_critical(answer) or needs_approver

    def may_inherit(self, corrected: Answer) -> bool:
        """Whether a correction may become the default in later runs. A risky one may not."""
        risks = [self.risk, *(self.choices[index].risk for index in corrected.picks)]
        is_refusal = self.kind == "confirm" and not corrected.value
        return is_refusal or not (self.is_final(corrected) or "high" in risks)

    @property
    def phrase(self) -> str:
        """What to type for a critical answer. It holds the id, so it cannot become a habit."""
        return f"approve {self.id}"


@dataclass(frozen=True)
class Reply:
    """Something a person did about one question, as a channel heard it."""

    question_id: str
    channel: str
    # "answer" carries picks, text or both; "default" takes the recommendation (or keeps it).
    action: Action = "answer"
    picks: tuple[int, ...] | None = None
    text: str | None = field(default=None, repr=False)
    literal: bool = False  # the text is from a field for a value: only a whole name is an option
    saw_menu: bool = True  # this surface showed every option, with its mark from `replies.menu`
    reasoning: str | None = field(default=None, repr=False)
    responder: str | None = None
    allowed: bool = True  # the responder passed the channel's allowlist
    anonymous: bool = False  # the channel cannot tell who wrote it, so it may be a model's
    named: bool = True  # a button, a quote or an id tied it to this question
    id: str | None = None  # the same id twice counts once
    # What a critical answer takes on this surface. "phrase": `proof` must be the question's
    # phrase. "repeat": a first reply only arms it, and then the same responder's next one must
    # carry the phrase as `proof`, as the second button does. None: nothing more.
    caution: Literal["phrase", "repeat"] | None = None
    proof: str | None = None
    at: float | None = None  # when it was made, where it may be heard much later
    responder_name: str | None = None  # where the chat gives one


@dataclass(frozen=True)
class Resolution:
    """How a question ended. Several may be proposed, and the first one on disk counts."""

    status: Literal["answered", "provisional", "blocked", "cancelled", "replayed"]
    at: float
    answer: Answer | None = None
    decided_by: str | None = None
    channel: str | None = None
    responder: str | None = None
    reasoning: str | None = None
    # The text before redaction, for the code that asked. It is never stored.
    typed: str | None = field(default=None, repr=False, compare=False)
    responder_name: str | None = None
    stands: bool = False  # it is also the answer to the rest of this run's questions with its key


@dataclass(frozen=True)
class Review:
    """A later judgement of a decision. It undoes nothing."""

    verdict: Literal["confirmed", "overturned"]
    at: float
    answer: Answer | None  # None confirms a block
    by: str | None = None
    channel: str | None = None
    note: str | None = None
    reply: str | None = None  # the id of the reply behind it
    typed: str | None = field(default=None, repr=False, compare=False)
    takes_back: bool = False  # the answer stands no longer, so its key is asked again


@dataclass(frozen=True)
class Advice:
    """What the arena made of a question. It counts only if nobody answers."""

    pick: int | None  # None after a tie, garbage or a failure
    summary: str  # the verdict, any dissent, and any limit such as "one model only"
    opinions: tuple[tuple[str, str], ...] = ()  # who, and what they said


@dataclass(frozen=True)
class Delivery:
    channel: str
    at: float
    error: str | None = None


@dataclass(frozen=True)
class Outcome:
    """What came of a reply or a command, in words for the person who made it."""

    kind: Literal[
        "accepted",  # it settled the question, with an answer or by Stop
        "extended",
        "armed",  # a critical answer awaits its second tap
        "needs_phrase",  # a critical answer must be sent again, with the phrase
        "reviewed",  # it confirmed or overturned a provisional choice
        "invalid",  # the question stays open; the message is a hint
        "refused",  # the responder is not allowed
        "late",  # the question was settled or abandoned before, and nothing ran
        "duplicate",
        "forwarded",  # left for the process that asked, which has not read it yet
        "unknown",  # no process that shares our files asked this
    ]
    message: str


@dataclass(frozen=True)
class Command:
    """Something a person told the run to do, which belongs to no question."""

    name: str  # without its slash
    arguments: str = ""  # the rest of the message
    channel: str = ""
    responder: str | None = None  # has passed the channel's allowlist
    anonymous: bool = False  # the channel cannot tell who wrote it, so it may be a model's
    at: float | None = None  # when it was made, where it may be heard much later
    id: str | None = None  # the same id twice is one command that was delivered twice
    about: str | None = None  # the key of the notice that was tapped or quoted
    is_tap: bool = False


@dataclass(frozen=True)
class Button:
    label: str
    command: str  # what a tap stands for, as it would be typed: "/set lr 5e-5"
    is_second_tap: bool = False  # it confirms something final, and so stands apart


@dataclass(frozen=True)
class Notice:
    """A message that needs no answer. A later one with the same key replaces it."""

    key: str
    text: str
    at: float
    level: Literal["info", "success", "warning", "error"] = "info"
    context: tuple[Block, ...] = ()
    language: str = "en"
    origin: Origin = Origin()
    buttons: tuple[Button, ...] = ()
    state: str | None = None  # a run's RunState, or "night". Its key is then used by no other.
    is_only_update: bool = False  # it is worth no message where the earlier one cannot be changed

    @property
    def is_paced(self) -> bool:
        """Whether it may be held back, as the updates from a loop are."""
        return self.state is None and not self.is_only_update


@dataclass(frozen=True, slots=True)
class State:
    """All that is known of one question. Channels draw it; lifecycle.step moves it on."""

    question: Question
    deadline: float | None
    latest: float | None = None  # the deadline cannot be put off past this, as the job will end
    local: tuple[str, ...] = ()  # the channels that have it from the start
    remote: tuple[str, ...] = ()  # the channels that escalation will use
    first_use: bool = False  # no phone is set up, and the user has not been told how
    resumed: bool = False  # another process may have sent its card already
    escalated: str | None = None  # the reason
    deliveries: tuple[Delivery, ...] = ()
    last_call: frozenset[str] | None = None  # past the deadline: channels still to be read
    last_call_ends: float = 0.0
    armed: tuple[str | None, Answer] | None = None  # who gave a critical answer once, and which
    seen: frozenset[str] = frozenset()
    advice: Advice | None = None
    used: bool = False  # the code read its default before there was a decision
    secret_pasted: bool = False  # the answer held one, which was redacted
    backup: str | None = None  # the folder of the one that was made, or the function that made it
    not_run: str | None = None  # why approved work did not start
    decision: Resolution | None = None
    review: Review | None = None
    # Typed text to its logged value, or ValueError. None where the caller's type is out of reach.
    parse: Callable[[str], Json] | None = field(default=None, repr=False, compare=False)
    redact: Callable[[str], str] = field(default=str, repr=False, compare=False)

    @property
    def is_open(self) -> bool:
        return self.decision is None

    @property
    def given(self) -> Answer | None:
        """What the code went on with."""
        answer = self.decision.answer if self.decision else None
        return answer or (self.question.default if self.used else None)

    @property
    def leads_on(self) -> bool:
        """Whether it is settled, and the next question of its series will take its place."""
        decision = self.decision
        if decision is None or not self.question.is_item:
            return False
        return decision.answer is not None or decision.reasoning == WENT_BACK

    @property
    def stands(self) -> bool:
        """Whether its answer holds for the rest of the run, and so can be taken back."""
        decision, review = self.decision, self.review
        stood = decision is not None and (decision.stands or decision.decided_by == "repeat")
        return stood and not (review and review.takes_back)

    @property
    def is_reviewable(self) -> bool:
        decided = self.decision is not None and (self.used or self.decision.status != "cancelled")
        return decided and not self.question.secret

    @property
    def awaits_review(self) -> bool:
        provisional = self.decision is not None and self.decision.status == "provisional"
        return provisional and self.wants_a_look

    @property
    def wants_a_look(self) -> bool:
        """Whether the run went on, or stopped, without a person, and nobody has reviewed that."""
        decision = self.decision
        if decision is None or self.review is not None or decision.decided_by == "script":
            return False
        if self.question.is_item and decision.status == "provisional":
            return False  # the end of its series stands for it
        ended_first = self.used and (decision.status, decision.channel) == ("cancelled", None)
        went_on = decision.status == "provisional" or ended_first
        return decision.status == "blocked" or (went_on and self.question.fallback != "proceed")

    @property
    def correction(self) -> Review | None:
        """The review, if running code may act on it. Never one that picks a final answer."""
        review, question = self.review, self.question
        if not (review and review.answer and self.decision and self.decision.answer):
            return None
        if question.collective:  # it would reach the ranks at different steps
            return None
        final = question.is_final(review.answer)
        return review if review.verdict == "overturned" and not final else None

    def delivery(self, channel: str) -> Delivery | None:
        """The result of the latest try on one channel."""
        return next((d for d in reversed(self.deliveries) if d.channel == channel), None)
