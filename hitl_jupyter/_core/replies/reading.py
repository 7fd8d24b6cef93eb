"""Splits a reply into what it chooses and why."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..model import Question
from . import vocabulary as words
from .names import Names, only
from .reasons import Chosen
from .spelling import number, plain, sense, yes_or_no

LONGEST = 20_000
# A longer reply is read only as a name, a list or a value: long prose is too easy to misread.
_LONGEST_PROSE = 600
_MOST_BREAKS = 12
_BETWEEN_ITEMS = r"[,，;；、\n&]|\band\b|和"
_SETTING = r"(set )?([\w. -]{1,30}?) ?(=|:|(?(1) to |(?!))| ) ?(\S+)"  # "lr=0.1", "set lr to 0.1"


@dataclass(frozen=True)
class Reading:
    picks: tuple[int, ...] = ()
    value: str | None = None  # a number that is no option
    is_default: bool = False  # it takes the recommendation, whose picks these are
    reason: str | None = None
    is_plain: bool = True  # a whole name or a mark, with a verb at most


def read(question: Question, text: str, *, saw_menu: bool = True) -> Reading | None:
    return _Reader(question, saw_menu).read(text)


def match(question: Question, text: str) -> tuple[int, ...] | None:
    """The options that the text chooses, or None."""
    return match_each(question, [text])[0]


def match_each(question: Question, texts: Iterable[str]) -> list[tuple[int, ...] | None]:
    """The options are indexed only once, which is slow when there are hundreds."""
    readings = map(_Reader(question, saw_menu=True).read, texts)
    return [each.picks if each and each.value is None else None for each in readings]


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
    """Whether a reply to a provisional choice means the same as its card's Keep button."""
    keep_words = r"keep(?: it| that)?|confirm(?:ed)?|ok(?:ay)?|保留|确认|好的?"
    keeps = re.fullmatch(keep_words, plain(text))
    return bool(keeps) and question.kind != "confirm" and match(question, text) is None


class _Reader:
    def __init__(self, question: Question, saw_menu: bool) -> None:
        self._question, self._names = question, Names(question, saw_menu=saw_menu)
        self._asked = plain(f"{question.text[:_LONGEST_PROSE]} {question.key[:_LONGEST_PROSE]}")
        self._is_about_trouble = re.search(words.REMEDY, self._asked) is not None

    def read(self, text: str) -> Reading | None:
        if len(text) > LONGEST:
            return None
        if len(text := text.strip()) > _LONGEST_PROSE:
            return self._choice(text)
        if whole := self._phrase(text):
            return whole[0]
        breaks = list(itertools.islice(re.finditer(words.BREAK, text), _MOST_BREAKS))
        # The longest choice first, since a label or a list may have commas of its own.
        splits = [(text[: b.start()], text[b.end() :], False) for b in reversed(breaks)]
        splits += [(text[b.end() :], text[: b.start()], True) for b in breaks]
        for choice, reason, reason_first in splits:
            if found := self._phrase(choice):
                reading, has_verb = found
                reason = _tidy(reason)
                chosen = self._chosen(reading, has_verb)
                if (has_verb or not reason_first) and chosen.is_explained_by(reason):
                    return replace(reading, reason=reason or None, is_plain=False)
        return None

    def _phrase(self, text: str) -> tuple[Reading, bool] | None:
        """A choice among words that add nothing, and whether one of them is a verb of choosing."""
        if reading := self._choice(text):
            return reading, False
        if self._question.kind == "confirm":
            return None
        for start, has_verb in self._without_prefixes(plain(text)):
            for core, is_praised in self._without_suffixes(start):
                if reading := self._choice(core, is_framed=core != plain(text)):
                    return replace(reading, is_plain=reading.is_plain and not is_praised), has_verb
        return None

    def _without_prefixes(self, word: str) -> Iterator[tuple[str, bool]]:
        has_verb = False
        yield word, has_verb
        is_list_to_drop = self._is_about_trouble and self._question.multiple
        for prefix in words.PREFIXES:
            if found := re.match(prefix, word):
                is_verb = prefix == words.CHOOSING_VERB
                # To "Delete which?", "use b" may well mean the others.
                if is_verb and is_list_to_drop and re.match("use|stick|prefer|want|使?用", word):
                    return
                word, has_verb = word[found.end() :], has_verb or is_verb
                yield word, has_verb
        first, _, rest = word.partition(" ")
        if self._question.multiple and self._asked.startswith(f"{first} which"):
            yield rest, True
        if setting := re.fullmatch(_SETTING, word):
            name, sign, value = setting[2], setting[3], setting[4]
            is_quantity = re.fullmatch(words.QUANTITY, name)
            is_named = self._is_asked(name) and (sign != " " or is_quantity)
            # "wd=0.1" is no answer to "Learning rate?".
            if is_named or (is_quantity and not re.search(words.QUANTITY, self._asked)):
                yield value, True

    def _without_suffixes(self, word: str) -> Iterator[tuple[str, bool]]:
        yield word, False
        for suffix in words.SUFFIXES:
            is_praise = suffix == words.CLOSING_PRAISE
            # To "Kill which trial?", "trial 3 looks fine" is no choice of it.
            is_against = is_praise and self._is_about_trouble and not re.search(words.REMEDY, word)
            if (found := re.search(suffix, word)) and not is_against:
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
        in_words = f" {spelt} " in f" {' '.join(tokens)} "
        in_chinese = not name.isascii() and name in self._asked
        in_initials = len(name) > 1 and name in initials
        return in_words or in_chinese or in_initials or (name == "lr" and "学习率" in self._asked)

    def _choice(self, text: str, *, is_framed: bool = False) -> Reading | None:
        question, word = self._question, plain(text)
        meaning, named = yes_or_no(word), self._names.whole(text)
        # To "Stop the run?", "continue" and "stop" can each mean yes or no.
        is_either = meaning is not None and not named and re.search(words.GOING_OR_STOPPING, word)
        if is_either and re.search(words.ENDING, self._asked):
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
        is_text = question.takes_text and not question.takes_numbers and word in ("default", "默认")
        if re.fullmatch(words.RECOMMENDED, word) and (is_framed or not is_text):
            default = question.default
            return Reading(default.picks, is_default=True, is_plain=False) if default else None
        if question.multiple:
            return self._list(text)
        return Reading(value=word) if question.takes_numbers and number(word) is not None else None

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

    def _chosen(self, reading: Reading, has_verb: bool) -> Chosen:
        question = self._question
        choices = [question.choices[index] for index in reading.picks]
        labels = plain(" ".join(choice.label for choice in choices[:10]))
        return Chosen(
            set(reading.picks),
            self._names.mentions,
            has_verb,
            is_remedy=self._is_about_trouble or re.search(words.REMEDY, labels) is not None,
            is_refusal=len(choices) == 1 and (choices[0].value is False or sense(labels) is False),
            is_number=reading.value is not None or number(labels) is not None,
            is_list=question.multiple,
        )


def _tidy(reason: str) -> str:
    """Drop the closing bracket that is left when a reply was split at the opening one."""
    reason = reason.strip(" \t\n,，")
    closed = reason.rstrip(".。")
    unpaired = sum(map(reason.count, ")）")) > sum(map(reason.count, "(（"))
    return closed[:-1] if unpaired and closed.endswith((")", "）")) else reason
