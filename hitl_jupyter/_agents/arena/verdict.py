"""Reads the panel's replies and counts them. When in doubt, a reply is no vote."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..._core import replies
from ..._core.model import Advice, Question
from ..fields import shorten

_OPINION, _IDEA = 2000, 200  # characters
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
# A line with a colon, or a Markdown heading without one, whose verdict is on the next line.
_VERDICT = re.compile(
    r"^[ \t#*_-]{0,8}(?:final |my )?recommendation[*_ \t]{0,4}(?:[:：]|$)[\s*_]{0,20}(.+)",
    re.IGNORECASE | re.MULTILINE,
)
_NEW_IDEA = re.compile(r"^[ \t*_-]{0,8}idea[*_]{0,2}[:：][*_ \t]{0,8}(.+)", re.I | re.MULTILINE)


@dataclass(frozen=True)
class Response:
    """What one member of the panel replied, or why it did not."""

    who: str
    model: object
    text: str = ""
    failure: str | None = None

    @property
    def words(self) -> str:
        return _THINKING.sub("", self.text).strip()

    @property
    def opinion(self) -> tuple[str, str]:
        shown = f"No opinion: {self.failure}." if self.failure else self.words
        return self.who, shorten(shown, _OPINION)


def tally(question: Question, ballots: list[Response], analyses: Sequence[Response] = ()) -> Advice:
    """A pick needs more than half of all voters, so a failure never hands it to a minority."""
    safe, votes, notes = question.safe_picks(), list[tuple[str, int]](), list[str]()
    for ballot in ballots:
        pick, line = _choice(question, ballot.words)
        if ballot.failure:
            notes.append(f"{ballot.who} failed: {ballot.failure}.")
        elif pick is not None and pick in safe:
            votes.append((ballot.who, pick))
        elif pick is not None:
            label = question.choices[pick].label
            notes.append(f"{ballot.who} advised {label}, which only a person may choose.")
        elif line:
            notes.append(f"{ballot.who} named no option, and advised: “{line[:_IDEA]}”.")
        else:
            notes.append(f"{ballot.who} gave no recommendation.")
        ideas = _NEW_IDEA.findall(ballot.words)[:1]
        notes += [f"Advice from {ballot.who}, not acted on: “{idea[:_IDEA]}”." for idea in ideas]
    notes += [f"{each.who} failed: {each.failure}." for each in analyses if each.failure]
    if len({ballot.model for ballot in ballots if not ballot.failure}) == 1:
        notes.append("Limit: one model only, so the opinions are not independent.")
    winner, verdict = _count(question, votes, len(ballots))
    opinions = tuple(each.opinion for each in [*analyses, *ballots])
    return Advice(winner, " ".join([verdict, *notes]), opinions)


def _choice(question: Question, words: str) -> tuple[int | None, str]:
    """The option that a reply recommends, and the line in which it does."""
    lines = [line.replace("**", "").strip() for line in _VERDICT.findall(words)]
    if not lines:
        # With no "Recommendation" line, the reply counts only if it is just an option's name.
        marks = replies.menu(question)
        for index, (mark, choice) in enumerate(zip(marks, question.choices, strict=True)):
            forms = mark, choice.label, f"{mark}. {choice.label}"
            if replies.plain(words) in map(replies.plain, forms):
                return index if replies.match(question, words) == (index,) else None, ""
        return None, ""
    picks = set(replies.match_each(question, (line[:500] for line in lines)))
    pick = picks.pop() if len(picks) == 1 else None
    return pick[0] if pick else None, lines[-1]


def _count(question: Question, votes: list[tuple[str, int]], voters: int) -> tuple[int | None, str]:
    def listed(some: Sequence[tuple[str, int]]) -> str:
        return "; ".join(f"{who} for {question.choices[pick].label}" for who, pick in some)

    ranked = Counter(pick for _, pick in votes).most_common()
    if not ranked:
        return None, "The panel gave no usable vote."
    winner, count = ranked[0]
    if 2 * count <= voters:
        tied = len(ranked) > 1 and ranked[1][1] == count
        return None, f"The panel {'was tied' if tied else 'had no majority'}: {listed(votes)}."
    verdict = f"{count} of {voters} chose {question.choices[winner].label}."
    dissent = [vote for vote in votes if vote[1] != winner]
    return winner, f"{verdict} Dissent: {listed(dissent)}." if dissent else verdict
