"""Expands a shell word as bash would, short of running anything."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import marks
from .marks import CLASS, HOLE, STAR, TEMP
from .recorder import Recorder
from .values import MOST

if TYPE_CHECKING:
    from tree_sitter import Node

_GAP, _OPEN, _CLOSE, _COMMA = "\ue010", "\ue011", "\ue012", "\ue013"  # unquoted: space { } ,
_UNQUOTED = str.maketrans("{},", _OPEN + _CLOSE + _COMMA)
_LITERAL = str.maketrans(_OPEN + _CLOSE + _COMMA + _GAP, "{}, ")
_BRACES = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*{_COMMA}[^{_OPEN}{_CLOSE}]*){_CLOSE}")
_RANGE = re.compile(rf"{_OPEN}-?\w+\.\.[\w.-]+{_CLOSE}")  # as {a..c} or {0..9..3}
_NAMED_CLASS = re.compile(rf"{CLASS}[!^]?{CLASS}:\w+:\]\]")
_PARAMETER = re.compile(r"\$\{?([A-Za-z_]\w*)(?:\[[@*]\])?(?:(:?[-=?])([^$`}]*))?\}?")


def source_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


class Words:
    def __init__(self, recorder: Recorder, substitute: Callable[[Node], str]) -> None:
        self._recorder, self._substitute = recorder, substitute
        self.variables: dict[str, list[str]] = {}  # each with the values that it may have
        self.unset: list[str] = []  # names that have expanded to nothing
        self.sourced = False  # a script was read in, so any variable may be set
        self.options: set[str] = set()  # from shopt

    def assign(self, node: Node) -> None:
        name, value = source_of(node.child_by_field_name("name")), node.child_by_field_name("value")
        values = self.whole(value)
        if any(child.type == "+=" for child in node.children):
            old, is_array = self._parameter(f"${name}"), value and value.type == "array"
            values = [*old, *values] if is_array else _product([old, values])
        self.variables[name] = values

    def merge(self, scopes: list[dict[str, list[str]]]) -> None:
        """A variable may have what any of them gives it."""
        self.variables = {}
        for name in {name for scope in scopes for name in scope}:
            outer = [self._recorder.variable(name) or HOLE]
            values = list(dict.fromkeys(v for scope in scopes for v in scope.get(name, outer)))
            self.variables[name] = _product([values])

    def fields(self, node: Node) -> list[str]:
        """The arguments that a word becomes."""
        words = [word for option in self._expand(node, quoted=False) for word in _braces(option)]
        quoted = any(quote in source_of(node) for quote in "\"'")
        fields = [part for word in words for part in word.split(_GAP) if part or quoted]
        return [each.translate(_LITERAL) for part in fields for each in self._patterns(part)]

    def _patterns(self, word: str) -> list[str]:
        """In the globs of `marks`, which are Python's. They may match more than bash's do."""
        word = _NAMED_CLASS.sub(marks.ONE, word).replace(f"{CLASS}^", f"{CLASS}!")
        word = _RANGE.sub(STAR + marks.SOME, word)
        if "nocaseglob" in self.options and marks.is_wild(word):
            return [word, HOLE]
        folder, slash, name = word.rpartition("/")
        is_hidden_too = "dotglob" in self.options and name.startswith(STAR)
        return [word, f"{folder}{slash}.{name}"] if is_hidden_too else [word]

    def whole(self, node: Node | None) -> list[str]:
        """What a word may be where it is not split, as in an assignment."""
        options = self._expand(node, quoted=False) if node else [""]
        return [option.translate(_LITERAL) for option in options]

    def _expand(self, node: Node, *, quoted: bool) -> list[str]:
        source = source_of(node)
        match node.type:
            case "raw_string" | "ansi_c_string":
                return [source[source.index("'") + 1 : -1]]
            case "string" | "heredoc_body":
                return self._quoted(node)
            case "concatenation" | "command_name":
                return _product([self._expand(part, quoted=quoted) for part in node.children])
            case "simple_expansion" | "expansion":
                values = self._parameter(source)
                return values if quoted else [_GAP.join(marks.wild(v).split()) for v in values]
            case "command_substitution" | "process_substitution":
                output = self._substitute(node)
                return [output if quoted else _GAP.join(output.split())]
            case "brace_expression":
                ends = [int(end) for end in re.findall(r"\d+", source)]
                padded = re.search(r"(?<!\d)0\d", source)
                width = max(map(len, re.findall(r"\d+", source))) if padded else 0
                numbers = range(min(ends), max(ends) + 1)
                return [f"{n:0{width}}" for n in numbers[:MOST]] + [HOLE] * (len(numbers) > MOST)
            case "array":
                return [word for item in node.named_children for word in self.fields(item)]
            case "arithmetic_expansion":
                return [HOLE]
        if source.startswith("~"):
            source = self._recorder.home(source)
        parts = re.split(r"\\(.)", source, flags=re.DOTALL)
        parts[::2] = [marks.wild(part).translate(_UNQUOTED) for part in parts[::2]]
        return ["".join(part for part in parts if part != "\n")]

    def _quoted(self, node: Node) -> list[str]:
        # By position, since the parser's nodes leave out the newlines between them.
        source, edge = node.text or b"", int(node.type == "string")
        parts, position = [], edge
        for child in node.named_children:
            if not child.type.endswith("_content"):
                start = child.start_byte - node.start_byte
                lead = len(child.text or b"") - len((child.text or b"").lstrip())
                parts += [_unescaped(source[position : start + lead])]
                parts += [self._expand(child, quoted=True)]
                position = child.end_byte - node.start_byte
        return _product([*parts, _unescaped(source[position : len(source) - edge])])

    def _parameter(self, source: str) -> list[str]:
        found = _PARAMETER.fullmatch(source.strip())
        if found is None:
            return [HOLE]
        name, operator, fallback = found.groups()
        if name in self.variables:
            return self.variables[name]
        value = self._recorder.folder or HOLE if name == "PWD" else self._recorder.variable(name)
        if value:
            return [value]
        if self.sourced or (operator or "").endswith("?") or name in ("RANDOM", "UID", "HOSTNAME"):
            return [HOLE]
        if operator:
            return [self._recorder.home(fallback.strip("\"'"))]
        self.unset.append(name)
        return [""]


def output_of(argv: list[str], recorder: Recorder) -> str:
    """What the few commands print that are safe to work out."""
    match argv:
        case ["mktemp", *_]:
            return TEMP
        case ["pwd"]:
            return recorder.folder or HOLE
        case ["echo" | "printf", *words]:
            return " ".join(word for word in words if word not in ("-e", "-n"))
    return HOLE


def _unescaped(source: bytes) -> list[str]:
    return [re.sub(r'\\(?:\n|(["$`\\]))', r"\1", source.decode(errors="replace"))]


def _product(parts: list[list[str]]) -> list[str]:
    ways = ["".join(way) for way in itertools.islice(itertools.product(*parts), MOST + 1)]
    return ways if len(ways) <= MOST else [*ways[:MOST], HOLE]


def _braces(word: str) -> list[str]:
    words = [word]
    while len(words) < MOST and any(_BRACES.search(each) for each in words):
        words = [
            each[: found.start()] + choice + each[found.end() :] if found else each
            for each, found in zip(words, map(_BRACES.search, words), strict=True)
            for choice in (found[1].split(_COMMA) if found else [""])
        ]
    return [HOLE if _BRACES.search(each) else each for each in words]
