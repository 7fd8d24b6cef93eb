"""What an option can be called: its label or value, part of those, its mark, or its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal

from ..model import Choice, Question
from . import vocabulary as words
from .spelling import NUMBER, number, plain, sense, squeezed, yes_or_no

_LONGEST_NAME = 200  # a longer value is not something that anyone types
_NUMBER_IN_LABEL = r"(?<![\d.])\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_TOKEN = rf"{NUMBER}(?![a-z0-9%_])|[a-z0-9]+(?:[_.'/-][a-z0-9]+)*%?|\S"
_PLACES = {name: n for names in (words.ORDINALS, words.NUMERALS) for n, name in enumerate(names, 1)}


def menu(question: Question) -> list[str]:
    """Each option's mark: letters where a number could be a value, or part of another's label."""
    numbered = dict(enumerate(question.choices, 1))
    lettered = question.takes_numbers or any(
        any(number(name) is not None for name in _names(choice))
        or any(n != place and n in numbered for n in _numbers_in(plain(choice.label)))
        for place, choice in numbered.items()
    )
    return [_letter(place - 1) if lettered else str(place) for place in numbered]


def by_name(question: Question, text: str) -> set[int]:
    """The options whose label or value is the whole text."""
    return Names(question, saw_menu=False).whole(text)


def only(found: set[int]) -> int | None:
    return next(iter(found)) if len(found) == 1 else None


class Names:
    """Each lookup gives every option that the text could mean."""

    def __init__(self, question: Question, *, saw_menu: bool) -> None:
        self._question, self._saw_menu = question, saw_menu
        self._labels = [plain(choice.label) for choice in question.choices]
        self._exact = {choice.label: i for i, choice in enumerate(question.choices)}
        self._marks = {m.lower(): i for i, m in enumerate(menu(question))} if saw_menu else {}
        self._whole: dict[object, set[int]] = defaultdict(set)
        self._parts: dict[object, set[int]] = defaultdict(set)  # parts that pick an option
        self._fragments: dict[object, set[int]] = defaultdict(set)  # these make a mark unclear
        self._senses: dict[bool | None, set[int]] = defaultdict(set)
        patterns = Counter(re.sub(_NUMBER_IN_LABEL, "#", label) for label in self._labels)
        for index, (choice, label) in enumerate(zip(question.choices, self._labels, strict=True)):
            for name in _names(choice):
                self._whole[name].add(index)
                self._whole[_key(name)].add(index)
            meaning = choice.value if isinstance(choice.value, bool) else sense(label)
            self._senses[meaning].add(index)
            numbers = list(_numbers_in(label))
            for fragment in [*numbers, *re.findall(r"(?<![a-z'])(?!a [a-z]{2})[a-z]+", label)]:
                self._fragments[fragment].add(index)
            if len(numbers) == 1 and patterns[re.sub(_NUMBER_IN_LABEL, "#", label)] > 1:
                self._parts[numbers[0]].add(index)
        self._index_parts()

    def whole(self, text: str) -> set[int]:
        word = plain(text)
        named = self._whole.get(word) or self._whole.get(_key(word), set())
        # Labels may differ only in what plain() drops.
        exact = self._exact.get(text.strip())
        return {exact} if exact is not None else named

    def called(self, text: str) -> set[int]:
        """The text is a name of any kind, and nothing else."""
        word = plain(text)
        named, bare = self.whole(text), word.strip("()[] ")
        if (mark := self._marks.get(bare)) is not None:
            return {mark} | named | self._fragments.get(_key(bare), set())
        if named:
            return named
        line = re.fullmatch(r"\(?([a-z]+|\d+(?!\.\d)) ?[-.):、·] ?(.+)", word)
        if line and self._marks.get(line[1]) in self.whole(line[2]):
            return {self._marks[line[1]]}
        if (meaning := yes_or_no(word)) is not None and self._senses[meaning]:
            return self._senses[meaning]
        if (place := self._place(word)) is not None:
            return {place - 1} | self._fragments.get(Decimal(place), set()) | self._loosely(word)
        return self._loosely(word)

    def is_mark(self, word: str) -> bool:
        """Alone, or as the start of its line in the menu."""
        return re.split(r"[-.):、· \]]", word.lstrip("(["))[0] in self._marks

    def mentions(self, clause: str) -> Iterator[tuple[set[int], str]]:
        """The options that a clause speaks of, each with the words that come before it."""
        tokens, covered = list(re.finditer(_TOKEN, clause)), 0
        for first, token in enumerate(tokens):
            for last in reversed(tokens[first : first + 6] if token.start() >= covered else []):
                span, rest = clause[token.start() : last.end()], clause[last.end() :]
                key = _key(span)
                found = self._whole.get(key) or self._parts.get(key, set())
                if span in self._marks:
                    found = found | {self._marks[span]}
                if re.match(" one| option|个", rest) and (place := self._place(span)):
                    found = found | {place - 1}
                is_word = span in ("a", "i") and not re.match(r"$| (?:is|was|looks|seems)\b", rest)
                if found and not is_word:
                    covered = last.end()
                    yield found, clause[: token.start()]
                    break

    def _index_parts(self) -> None:
        """Index each label by its first words, also after a prefix that is shared or neutral."""
        starts = Counter(label[:cut] for label in self._labels for cut in _word_ends(label))
        shared = {start for start, count in starts.items() if count == len(self._labels) > 1}
        for index, label in enumerate(self._labels):
            rests = [label, label.rpartition("/")[2]]
            rests += [label[n:].lstrip(" _-") for n in _word_ends(label) if label[:n] in shared]
            if neutral := re.match(words.NEUTRAL, label):
                rests.append(label[neutral.end() :])
            for rest in rests:
                self._parts[_key(rest)].add(index)
                for cut in _word_ends(rest):
                    start = rest[:cut]
                    says_enough = len(start) > 2 and not re.fullmatch(words.NEUTRAL, f"{start} ")
                    if says_enough and not re.search(words.NEGATION, rest[cut:]):
                        self._parts[_key(start)].add(index)

    def _loosely(self, word: str) -> set[int]:
        question, value = self._question, number(word)
        if question.other and (value is None or question.type != "str"):
            return set()  # it may be meant as free text
        found = self._parts.get(_key(word), set())
        if value is not None:
            return found or self._rounded(value)
        # "checkpointing" is ambiguous if one option enables it and another disables it.
        rivals = {i for i, label in enumerate(self._labels) if found and _holds(label, word)}
        return found | rivals

    def _rounded(self, value: Decimal) -> set[int]:
        """3.16e-5 is the 3.16227766017e-05 of a logspace."""
        digits = len(value.as_tuple().digits)
        if not 3 <= digits <= 17 or self._question.other:
            return set()
        return {
            index
            for index, choice in enumerate(self._question.choices)
            if isinstance(choice.value, float)
            and len(f"{choice.value:.12g}".partition("e")[0].strip("-0.")) > 8
            and Decimal(f"{choice.value:.{digits}g}") == value
        }

    def _place(self, word: str) -> int | None:
        """Counted from 1, as in "the second one"."""
        count, places = len(self._labels), dict(_PLACES)
        if not self._question.note:  # with a note, "last" could mean last time's answer
            places |= {"last": count, "最后一个": count}
        if count == 2:
            places |= {"former": 1, "前者": 1, "latter": 2, "后者": 2}
        counted = r"(?:#|option |number |no\. ?|选项|第)(\d{1,4})[个项]?|(\d{1,4})(?:st|nd|rd|th)"
        if found := re.fullmatch(counted, word):
            place = int(found[1] or found[2])
        elif found := re.fullmatch(r"第(.)[个项种]?|(..+)", word):
            place = places.get(found[1] or found[2], 0)
        else:
            return None
        return place if self._saw_menu and 1 <= place <= count else None


def _names(choice: Choice) -> set[str]:
    given = (choice.label, str(choice.value)[: _LONGEST_NAME + 1], choice.alias or "")
    return {plain(name) for name in given if len(name) <= _LONGEST_NAME} - {""}


def _key(word: str) -> object:
    """Equal for all spellings of one word or one number."""
    value = number(word)
    return squeezed(word) if value is None else value


def _numbers_in(label: str) -> Iterator[Decimal]:
    found = map(number, re.findall(_NUMBER_IN_LABEL, label))
    yield from (value for value in found if value is not None)
    spelt_out = zip(words.ORDINALS, words.CARDINALS, words.NUMERALS, strict=True)
    for value, (ordinal, cardinal, numeral) in enumerate(spelt_out, 1):
        is_ordinal = ordinal in label.split() or f"第{numeral}" in label
        if is_ordinal or label.endswith((numeral, f" {cardinal}")):
            yield Decimal(value)


def _word_ends(label: str) -> list[int]:
    """Of its first few words only."""
    return [gap.start() for gap in re.finditer(r"(?<=\S)[,:]? |_|\.(?=[a-z]+$)", label)][:6]


def _holds(label: str, word: str) -> bool:
    return re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", label) is not None


def _letter(index: int) -> str:
    high, low = divmod(index, 26)
    return (_letter(high - 1) if high else "") + chr(ord("A") + low)
