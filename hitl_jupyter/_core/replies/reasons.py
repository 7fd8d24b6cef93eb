"""Tells words that explain a choice from words that qualify it, change it or take it back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from . import vocabulary as words
from .spelling import NUMBER, plain, yes_or_no

_CLAUSE_END = r"[,;:!()]|\.(?!\d)| - "


def sets_a_condition(text: str) -> bool:
    """As "only after the backup finishes" does."""
    for clause in _clauses(text):
        timed = re.search(words.TIMING, clause) and not re.search(words.PAST, clause)
        if timed or re.search(words.CONDITION, clause) or re.match(words.TIMING, clause):
            return True
    return False


@dataclass(frozen=True)
class Chosen:
    """What a reply seems to choose, before its other words are weighed."""

    picks: set[int]
    mentions: Callable[[str], Iterator[tuple[set[int], str]]]
    outright: bool  # with a verb, as in "use sgd"
    is_remedy: bool  # trouble speaks for it, as for a rollback
    is_refusal: bool
    is_number: bool
    is_list: bool

    def is_explained_by(self, text: str) -> bool:
        if sets_a_condition(text) or re.search(words.SECOND_THOUGHTS, plain(text)):
            return False
        return all(map(self._bears_out, _clauses(text)))

    def _bears_out(self, clause: str) -> bool:
        because = re.match(words.BECAUSE, clause)
        clause = re.sub(rf"^(?:{words.BECAUSE}|since |as )", "", clause)
        mentions = list(self.mentions(clause))
        rivals = [before for found, before in mentions if not found & self.picks]
        if self.is_refusal:  # "no, that is fine" and "no, go ahead" may both mean yes
            agrees = re.fullmatch(
                r"(?:it|that|this)(?:'s| is) (?:fine|ok|okay)|没关系|没事", clause
            )
            agrees = agrees or re.search(r"\b(?:yes|go ahead|do it)\b", clause)
            return not (agrees or yes_or_no(clause)) and bool(because or _is_statement(clause))
        if rivals and self.is_list:  # it may be one more item
            return False
        if rivals and all(re.search(words.ASIDE, before) for before in rivals):
            return True
        if rivals or (self.is_number and re.match(f"{NUMBER}(?![\\d%])", clause)):
            rejected = re.search(words.TROUBLE, clause) or (because and _is_statement(clause))
            is_only_subject = len(rivals) == len(mentions)
            praised = re.search(words.PRAISE, re.sub(words.VERDICT, "", clause))
            return bool(rejected and is_only_subject and not praised and not _is_order(clause))
        if because:
            return True
        # Naming an option is not choosing it: "sgd, it diverged" is a complaint.
        complaint = re.search(words.VERDICT if self.is_remedy else words.TROUBLE, clause)
        if complaint and not self.outright and (mentions or re.search(words.PRONOUN, clause)):
            return False
        return _is_statement(clause)


def _is_order(clause: str) -> bool:
    return re.match(words.INSTRUCTION, clause) is not None


def _is_statement(clause: str) -> bool:
    return not _is_order(clause) and re.search(words.STATEMENT, clause) is not None


def _clauses(text: str) -> list[str]:
    parts = re.split(_CLAUSE_END, plain(text.replace("\n", ";")))
    return [clause for part in parts if (clause := part.strip())]
