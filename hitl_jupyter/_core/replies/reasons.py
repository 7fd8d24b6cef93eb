"""Tells words that explain a choice from words that qualify it, change it or take it back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from . import vocabulary as words
from .spelling import NUMBER, plain, yes_or_no

_CLAUSE_END = r"[,;:!()]|\.(?!\d)| - "


def qualifies(text: str) -> bool:
    """Whether words beside an approval may limit it or take it back, as "keep run 7" does."""
    rest = re.sub(words.UNNEEDED, "", plain(text.replace("\n", ";")))
    doubt = f"{words.NEGATION}|{words.SECOND_THOUGHTS}|{words.LIMITING}"
    is_order = any(_is_order(clause.lstrip("#<!-[]> ")) for clause in _clauses(rest))
    return bool(re.search(doubt, rest)) or is_order or _sets_a_condition(text)


def _sets_a_condition(text: str) -> bool:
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
    has_verb: bool  # a verb of choosing, as in "use sgd"
    is_remedy: bool  # naming a problem supports it, as with a rollback
    is_refusal: bool
    is_number: bool
    is_list: bool

    def is_explained_by(self, text: str) -> bool:
        if self.is_refusal:
            is_softened = re.search(words.SOFTENING, plain(text))
            return not is_softened and all(map(_refuses, _clauses(text)))
        if _sets_a_condition(text) or re.search(words.SECOND_THOUGHTS, plain(text)):
            return False
        is_sure = self.has_verb or re.match(words.BECAUSE, plain(text)) is not None
        return all(self._supports(clause, is_sure) for clause in _clauses(text))

    def _supports(self, clause: str, is_sure: bool) -> bool:
        because = re.match(words.BECAUSE, clause)
        clause = re.sub(rf"^(?:{words.BECAUSE}|since |as |so (?:that )?)", "", clause)
        mentions = list(self.mentions(clause))
        rivals = [before for found, before in mentions if not found & self.picks]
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
        is_about_it = bool(mentions or re.search(words.PRONOUN, clause))
        if is_about_it and re.search(words.VERDICT, clause) and not self.has_verb:
            return False
        if _is_order(clause) and not re.match(words.PURPOSE, clause):
            return False
        return self._speaks_for_it(clause, is_about_it) or (is_sure and _is_statement(clause))

    def _speaks_for_it(self, clause: str, is_about_it: bool) -> bool:
        """Naming an option is not choosing it: "sgd, it diverged" is a complaint."""
        if re.search(words.TREND, clause):
            return True
        trouble = re.search(f"{words.TROUBLE}|{words.WORRY}", clause)
        if re.search(words.NEGATION, clause):
            if re.search(words.BENEFIT, clause):  # "it will not recover"
                return self.is_remedy and re.search("recover|恢复", clause) is not None
            return trouble is not None
        if trouble and self.is_remedy:
            is_against = is_about_it and re.search("last time|before|fail|上次|失败", clause)
            return not (is_against or re.search("checkpoint|snapshot|backup|检查点|备份", clause))
        if re.search(words.TROUBLE, clause):  # it must be about others: "both are too high"
            about_others = re.match(r"both |the others? |they |those |都|其他", clause)
            return about_others is not None and not self.picks
        benefit = re.search(words.BENEFIT, clause)
        if benefit is None or re.match(" (?:luck|avoided|to )", clause[benefit.end() :]):
            return False
        # Who or what is good matters: "less stable" and "the others are better" have the word too.
        return re.fullmatch(words.BEFORE_BENEFIT, clause[: benefit.start()]) is not None


def _refuses(clause: str) -> bool:
    """Whether a clause after a no keeps it a no. "No, go ahead" may mean yes."""
    if re.search(words.NEGATION, clause) or re.match(words.HOLDING, clause):
        return True
    is_command = _is_order(clause) or re.match(words.REMEDY, clause) or yes_or_no(clause)
    return not is_command and bool(_is_statement(clause) or re.search(words.TROUBLE, clause))


def _is_order(clause: str) -> bool:
    return re.match(words.INSTRUCTION, clause) is not None


def _is_statement(clause: str) -> bool:
    return not _is_order(clause) and re.search(words.STATEMENT, clause) is not None


def _clauses(text: str) -> list[str]:
    parts = re.split(_CLAUSE_END, plain(text.replace("\n", ";")))
    return [clause for part in parts if (clause := part.strip())]
