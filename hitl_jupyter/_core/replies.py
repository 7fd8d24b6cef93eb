"""Reads a reply in words. When in doubt it matches nothing: a hint costs less than a wrong run."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .model import Question

# Patterns stay strings until a reply needs them: compiling them all would slow `%load_ext`.
_YES = (
    "y|yes|yeah|yep|ok|okay|true|approved?|confirm(?:ed)?|proceed|go ahead|continue"
    "|是的?|好的?|行|可以|对|批准|同意|确认|确定|继续"
)
_NO = (
    "n|no|nope|false|deny|denied|reject(?:ed)?|cancel|abort|stop"
    "|否|不(?:是|要|行|可以|同意|批准)?|拒绝|取消|否决|停止"
)
_NONE = frozenset(["none", "nothing", "[]", "无", "都不", "都不选", "不选"])
_ALL = frozenset(["all", "全部", "全选", "都选"])
# Words that turn "X" into "anything but X", "X, perhaps" or "something near X".
_DOUBT = (
    r"\b(?:no|not|nope|never|none|neither|nor|cannot|dont|wont|cant|avoid|except|but|without"
    r"|instead|than|skip|drop|stop|reject|deny|cancel|remove|exclude|forget|bad|wrong|worse|too"
    r"|fail\w*|if|unless|until|maybe|wait|half|halve|double|twice|below|above|under|over)\b"
    r"|n['’]t\b|[?<>≠]|!=|[不别勿除没非否莫太比吗]|避免|取消|如果|一半|倍|以[上下外]"
)
_LEAD = (
    r"^(?:(?:please|let['’]?s|i|ok,?|use|try|pick|choose|select|take|go with|option|number)\s+"
    r"|#|请|我|就|使用|选择|选项|用|选)+\s*"
)
_REASON = r", ?|; ?|\. | - |[—。]| (?:because|since|as|for now|this time)\b|因为"
_APPROVING = (
    r"(?:[\s,.。!]|\b(?:i|i'd|we|think|say|prefer|would|like|want|let['’]?s|please|pls|thanks|ok|okay"
    r"|yes|just|then|use|using|try|do|go|with|take|pick|choose|stick|switch|to|the|one|it|is|seems"
    r"|looks|sounds|fine|good|best|better|safer|right)\b"
    r"|我|觉得|认为|还是|那|就|请|使用|用|选择|选|试试|改成|改为|更|最|好|可以|吧|了|谢谢)*"
)
_ASIDE = r"\s*(?:\([^()]*\)|,? please|吧)$"
_NUMBER = r"(?<![a-z0-9_.])[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?![a-z0-9_]|\.\d)"
_MENU_LINE = r"([a-z]+|\d+(?!\.\d))[.):、] ?(.+)"
_SEPARATOR = r"\s*(?:[,;、\n]|\band\b|和)\s*"


def plain(text: str) -> str:
    """Text without what a keyboard or a chat app adds: width, case, spaces, a full stop."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    text = " ".join(re.sub("[\u200b-\u200f\ufeff]", "", text).split())
    return text.lstrip("*`\"'“‘「 ").rstrip("*`\"'”’」.。! ")


def yes_or_no(text: str) -> bool | None:
    word = plain(text)
    return True if re.fullmatch(_YES, word) else False if re.fullmatch(_NO, word) else None


def begins_with_yes(text: str) -> bool:
    """As "Yes, delete it" does."""
    return re.match(f"(?:{_YES})(?![a-z0-9'’])", plain(text)) is not None


def menu(question: Question) -> list[str]:
    """Each option's mark: letters where a number could be mistaken for a value."""
    lettered = _is_numeric(question)
    return [_letter(i) if lettered else str(i + 1) for i in range(len(question.choices))]


def match(question: Question, text: str) -> tuple[int, ...] | None:
    """The options that the text names, or None."""
    if not plain(text) and not any(c.label == text.strip() != "" for c in question.choices):
        return None
    options = _Options(question)
    if (whole := options.exactly(text)) is not None:
        return (whole,)
    if question.multiple:
        return options.several(text)
    if question.kind == "confirm":
        return None
    return None if (named := options.in_sentence(text)) is None else (named,)


def by_name(question: Question, text: str) -> int | None:
    """The option whose label or value is the whole text."""
    return _only(_Options(question)._named(plain(text)))


def split_off(question: Question, text: str) -> tuple[tuple[int, ...], str]:
    """Of a list such as "adam, lion", the options that it names, and the rest as free text."""
    options, parts = _Options(question), re.split(r"\s*[,，;；、]\s*", text)
    found = [options.exactly(part) for part in parts]
    picks = tuple(sorted({index for index in found if index is not None}))
    if not picks or re.search(_DOUBT, plain(text)):
        return (), text
    return picks, ", ".join(part for part, index in zip(parts, found, strict=True) if index is None)


def means_keep(question: Question, text: str) -> bool:
    """In reply to a provisional choice, whose card says "Keep"."""
    keeps = re.fullmatch(
        r"keep(?: it| that)?|confirm(?:ed)?|ok(?:ay)?|保留|确认|好的?", plain(text)
    )
    return bool(keeps) and question.kind != "confirm" and match(question, text) is None


def _letter(index: int) -> str:
    high, low = divmod(index, 26)
    return (_letter(high - 1) if high else "") + chr(ord("A") + low)


def _number(text: str) -> Decimal | None:
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        text = text.replace(",", "")
    try:
        return Decimal(text) if re.fullmatch(_NUMBER, text) else None
    except InvalidOperation:  # an exponent beyond any float's
        return None


def _is_numeric(question: Question) -> bool:
    names = (name for choice in question.choices for name in (choice.label, str(choice.value)))
    return any(_number(plain(name)) is not None for name in names)


def _only(found: set[int]) -> int | None:
    return next(iter(found)) if len(found) == 1 else None


class _Options:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._numeric = _is_numeric(question)
        self._names = [{plain(c.label), plain(str(c.value))} - {""} for c in question.choices]
        self._numbers = [{_number(name) for name in names} - {None} for names in self._names]
        self._marks = {_letter(i).lower(): i for i in range(len(self._names))}
        if not self._numeric:
            self._marks.update({str(i + 1): i for i in range(len(self._names))})

    def exactly(self, text: str) -> int | None:
        """The whole text is a name or a mark."""
        word = plain(text)
        if self._question.kind == "confirm" and (meaning := yes_or_no(word)) is not None:
            return 0 if meaning else 1
        named = self._named(word)
        if len(named) != 1:  # labels may differ only in what plain() drops
            choices = enumerate(self._question.choices)
            named = {i for i, choice in choices if choice.label == text.strip()} or named
        mark = self._marks.get(word.strip("()[] "))
        # A label beats a letter that the menu does not show; one that it shows is a rival.
        if mark is not None and (not named or self._numeric):
            return _only(named | {mark})
        if named:
            return _only(named)
        if (line := re.match(_MENU_LINE, word)) and not _number(word):
            return _only(self._named(line[2]) & {self._marks.get(line[1], -1)})
        return self._yes_or_no(word)

    def several(self, text: str) -> tuple[int, ...] | None:
        word = plain(text)
        if word in _NONE:
            return ()
        if word in _ALL:
            return tuple(range(len(self._names)))
        picks: set[int] = set()
        for part in filter(plain, re.split(_SEPARATOR, unicodedata.normalize("NFKC", text))):
            whole = self.exactly(part)
            for found in map(self.exactly, part.split()) if whole is None else [whole]:
                if found is None:
                    return None
                picks.add(found)
        return tuple(sorted(picks)) or None

    def in_sentence(self, text: str) -> int | None:
        word = plain(text)
        named, rest = self._mentioned(word)
        if re.search(_DOUBT, rest):
            return None
        asked = re.sub(_LEAD, "", word)
        if (core := self.exactly(re.sub(_ASIDE, "", asked))) is not None:
            return _only(named | {core})
        found = _only(named)
        if found is None or self._question.is_irreversible(self._question.pick(found)):
            return None
        # Naming an option is not choosing it: "sgd diverged" is a complaint. So there must be a
        # verb before it and only a reason after, or nothing around it but words of approval.
        reasoned = asked != word and self.exactly(re.split(_REASON, asked)[0]) == found
        return (
            found
            if (reasoned and not re.search(_NUMBER, rest)) or re.fullmatch(_APPROVING, rest)
            else None
        )

    def _named(self, word: str) -> set[int]:
        number = _number(word)
        pairs = enumerate(zip(self._names, self._numbers, strict=True))
        return {i for i, (names, numbers) in pairs if word in names or number in numbers}

    def _yes_or_no(self, word: str) -> int | None:
        meaning = yes_or_no(word)
        if meaning is None:
            return None
        senses = [
            choice.value if isinstance(choice.value, bool) else _literal_sense(choice.label)
            for choice in self._question.choices
        ]
        return _only({i for i, sense in enumerate(senses) if sense is meaning})

    def _mentioned(self, word: str) -> tuple[set[int], str]:
        """The options named inside a sentence, and the sentence without their names."""
        found: set[int] = set()

        def take(mention: re.Match[str]) -> str:
            named = self._named(mention[0])
            found.update(named)
            return " " if named else mention[0]

        # Longest first, so that "adam w" is not also "adam". A lone letter may be an article.
        names = {n for names in self._names for n in names if _number(n) is None}
        for name in sorted(names, key=len, reverse=True):
            if len(name) > 1 or not name.isascii():
                word = re.sub(rf"(?<![a-z0-9_-]){re.escape(name)}(?![a-z0-9_-])", take, word)
        return found, re.sub(_NUMBER, take, word)


def _literal_sense(label: str) -> bool | None:
    return {"yes": True, "是": True, "no": False, "否": False}.get(plain(label))
