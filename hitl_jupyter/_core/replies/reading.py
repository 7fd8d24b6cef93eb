"""Splits a reply into what it chooses and why."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from . import vocabulary as words
from .names import Names, only
from .reasons import Chosen
from .spelling import number, plain, sense, yes_or_no

if TYPE_CHECKING:
    from ..model import Question

LONGEST = 20_000
# A longer reply must be a name, a list or a value, since nobody can be sure what an essay chooses.
_SENTENCE = 600
_BREAKS = 12
_BETWEEN_ITEMS = r"[,，;；、\n&]|\band\b|和"


@dataclass(frozen=True)
class Reading:
    picks: tuple[int, ...] = ()
    value: str | None = None  # a number that is no option
    is_default: bool = False
    reason: str | None = None
    is_plain: bool = True  # a whole name or a mark, with a verb at most


def read(question: Question, text: str, *, saw_menu: bool = True) -> Reading | None:
    return _Reader(question, saw_menu).read(text.strip()) if len(text) <= LONGEST else None


def match(question: Question, text: str) -> tuple[int, ...] | None:
    """The options that the text chooses, or None."""
    reading = read(question, text)
    if reading is None or reading.value is not None:
        return None
    return question.default.picks if reading.is_default and question.default else reading.picks


def split_off(question: Question, text: str, *, saw_menu: bool) -> tuple[tuple[int, ...], str]:
    """Of a list such as "adam, lion", the options that it names, and the rest as free text."""
    names = Names(question, saw_menu=saw_menu)
    parts = [part.strip() for part in re.split("[,，;；、]", text)]
    found = [only(names.called(part)) for part in parts]
    picks = tuple(sorted({index for index in found if index is not None}))
    rest = ", ".join(part for part, index in zip(parts, found, strict=True) if index is None)
    doubt = f"{words.NEGATION}|{words.CONDITION}|{words.SECOND_THOUGHTS}|{words.TROUBLE}"
    return (picks, rest) if picks and not re.search(doubt, plain(rest)) else ((), text)


def means_keep(question: Question, text: str) -> bool:
    """In reply to a provisional choice, whose card says "Keep"."""
    keeps = re.fullmatch(
        r"keep(?: it| that)?|confirm(?:ed)?|ok(?:ay)?|保留|确认|好的?", plain(text)
    )
    return bool(keeps) and question.kind != "confirm" and match(question, text) is None


class _Reader:
    def __init__(self, question: Question, saw_menu: bool) -> None:
        self._question, self._names = question, Names(question, saw_menu=saw_menu)
        self._asked = plain(f"{question.text[:_SENTENCE]} {question.key[:_SENTENCE]}")
        self._is_about_trouble = re.search(words.REMEDY, self._asked) is not None
        self._takes_numbers = question.takes_text and question.type in ("int", "float")

    def read(self, text: str) -> Reading | None:
        if len(text) > _SENTENCE:
            return self._choice(text)
        if whole := self._phrase(text):
            return whole[0]
        breaks = list(itertools.islice(re.finditer(words.BREAK, text), _BREAKS))
        # The longest choice first, since a label or a list may have commas of its own.
        splits = [(text[: b.start()], text[b.end() :], False) for b in reversed(breaks)]
        splits += [(text[b.end() :], text[: b.start()], True) for b in breaks]
        for choice, reason, reason_first in splits:
            if found := self._phrase(choice):
                reading, outright = found
                reason = _tidy(reason)
                chosen = self._chosen(reading, outright)
                if (outright or not reason_first) and chosen.is_explained_by(reason):
                    return replace(reading, reason=reason or None, is_plain=False)
        return None

    def _phrase(self, text: str) -> tuple[Reading, bool] | None:
        """A choice among words that add nothing, and whether one of them is a verb of choosing."""
        if reading := self._choice(text):
            return reading, False
        if self._question.kind == "confirm":
            return None
        for start, outright in self._without_leads(plain(text)):
            for core, is_praised in self._without_trails(start):
                if reading := self._choice(core, is_framed=core != plain(text)):
                    return replace(reading, is_plain=reading.is_plain and not is_praised), outright
        return None

    def _without_leads(self, word: str) -> Iterator[tuple[str, bool]]:
        outright = False
        yield word, outright
        for index, lead in enumerate(words.LEADS):
            if found := re.match(lead, word):
                # To "Delete which?", "use b" may well mean the others.
                means_keep = re.match("use|stick|prefer|want|使?用", word)
                if (
                    index == words.VERB
                    and self._is_about_trouble
                    and self._question.multiple
                    and means_keep
                ):
                    return
                word, outright = word[found.end() :], outright or index == words.VERB
                yield word, outright
        first, _, rest = word.partition(" ")
        if self._question.multiple and self._asked.startswith(f"{first} which"):
            yield rest, True
        if setting := re.fullmatch(
            r"(set )?([\w. -]{1,30}?) ?(=|:|(?(1) to |(?!))| ) ?(\S+)", word
        ):
            name, sign, value = setting[2], setting[3], setting[4]
            # "wd=0.1" is no answer to "Learning rate?".
            unnamed = re.fullmatch(words.QUANTITY, name) and not re.search(
                words.QUANTITY, self._asked
            )
            if (
                self._is_asked(name) and (sign != " " or re.fullmatch(words.QUANTITY, name))
            ) or unnamed:
                yield value, True

    def _without_trails(self, word: str) -> Iterator[tuple[str, bool]]:
        yield word, False
        for index, trail in enumerate(words.TRAILS):
            is_praise = index == words.PRAISING
            if (found := re.search(trail, word)) and not (
                is_praise and self._is_about_trouble and not self._is_remedy(word)
            ):
                yield (word := word[: found.start()]), is_praise
        counted = re.fullmatch(rf"(\S+?) ?个? ?({words.COUNTED})s?", word)
        if counted and set(re.findall(words.COUNTED, self._asked)) == {counted[2]}:
            yield counted[1], False

    def _is_asked(self, name: str) -> bool:
        """Whether the question has this name in it, or words with these initials."""
        tokens = re.findall(r"[^\W_]+", self._asked)
        if re.search(words.NEGATION, name):
            return False
        initials = "".join(token[0] for token in tokens)
        spelt = " ".join(re.findall(r"[^\W_]+", name))
        in_words = f" {spelt} " in f" {' '.join(tokens)} " or (
            not name.isascii() and name in self._asked
        )
        return (
            in_words
            or (len(name) > 1 and name in initials)
            or (name == "lr" and "学习率" in self._asked)
        )

    def _choice(self, text: str, *, is_framed: bool = False) -> Reading | None:
        question, word = self._question, plain(text)
        meaning, named = yes_or_no(word), self._names.whole(text)
        if meaning is not None and not named and self._is_two_edged(word):
            return None
        if question.kind == "confirm" and meaning is not None:
            return Reading((0 if meaning else 1,))
        if found := self._names.called(text):
            index = only(found)
            # Only by itself is "go ahead" a yes: not in "no, go ahead".
            is_plain = bool(named) or meaning is not None or self._names.is_mark(word)
            is_plain &= not (is_framed and any(sense(question.choices[i].label) for i in found))
            return None if index is None else Reading((index,), is_plain=is_plain)
        # Where any text is an answer, a lone "default" may be the name of a queue.
        is_text = question.takes_text and not self._takes_numbers and word in ("default", "默认")
        if re.fullmatch(words.RECOMMENDED, word) and (is_framed or not is_text):
            return Reading(is_default=True, is_plain=False) if question.default else None
        if question.multiple:
            return self._list(text)
        return Reading(value=word) if self._takes_numbers and number(word) is not None else None

    def _is_two_edged(self, word: str) -> bool:
        """To "Stop the run?", "continue" and "stop" can each mean yes or no."""
        return bool(
            re.search(words.GOING_OR_STOPPING, word) and re.search(words.ENDING, self._asked)
        )

    def _list(self, text: str) -> Reading | None:
        word = plain(text)
        if re.fullmatch(words.NONE, word):
            return Reading()
        if re.fullmatch(words.ALL, word):
            return Reading(tuple(range(len(self._question.choices))))
        picks: set[int] = set()
        items = dict.fromkeys(re.split(_BETWEEN_ITEMS, text, flags=re.IGNORECASE))
        for item in filter(plain, items):
            whole = self._names.called(item)
            for found in [whole] if whole else map(self._names.called, dict.fromkeys(item.split())):
                if len(found) != 1:
                    return None
                picks |= found
        return Reading(tuple(sorted(picks))) if picks else None

    def _is_remedy(self, text: str) -> bool:
        return re.search(words.REMEDY, text) is not None

    def _chosen(self, reading: Reading, outright: bool) -> Chosen:
        question = self._question
        picks = question.default.picks if reading.is_default and question.default else reading.picks
        choices = [question.choices[index] for index in picks]
        labels = plain(" ".join(choice.label for choice in choices[:10]))
        return Chosen(
            set(picks),
            self._names.mentions,
            outright,
            is_remedy=self._is_about_trouble or self._is_remedy(labels),
            is_refusal=len(choices) == 1 and (choices[0].value is False or sense(labels) is False),
            is_number=reading.value is not None or number(labels) is not None,
            is_list=question.multiple,
        )


def _tidy(reason: str) -> str:
    """Without the bracket whose partner was the break."""
    reason = reason.strip(" \t\n,，")
    closed = reason.rstrip(".。")
    unpaired = sum(map(reason.count, ")）")) > sum(map(reason.count, "(（"))
    return closed[:-1] if unpaired and closed.endswith((")", "）")) else reason
