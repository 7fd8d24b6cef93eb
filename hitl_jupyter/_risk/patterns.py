"""The two small grammars that rules are written in. `a|b` is either, and `*` is a wildcard.

A call is a dotted name, then any of:
    @0,path      the argument that names its target, by position or keyword; @self is the receiver
    1,mode=w*    an argument that must have such a value; with a leading !, must not
    ()           it must have no arguments

A command is a program, then any of:
    push         the next operand; `...` skips any number of them
    -f|--force   a flag, anywhere; with a leading !, one that must be absent
    @all         its targets: @all, @first, @rest, @last, @copy (as for cp), or @-o for a flag's
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .marks import SOME
from .values import Call, Value


def fits(word: str, choices: str) -> bool:
    return any(fnmatchcase(word, choice) for choice in choices.split("|"))


@dataclass(frozen=True)
class CallPattern:
    names: str
    target: str
    conditions: tuple[str, ...]

    @classmethod
    def read(cls, text: str) -> CallPattern:
        names, *words = text.split()
        for word in words:
            if not re.fullmatch(r"@[\w,]+|\(\)|!?[\w,]+=\S+", word):
                raise ValueError(f"{word!r} is not @argument, argument=value or ()")
        target = next((word[1:] for word in words if word[0] == "@"), "")
        return cls(names, target, tuple(word for word in words if word[0] != "@"))

    def holds(self, call: Call) -> bool:
        return all(_holds(condition, call) for condition in self.conditions)

    def target_in(self, call: Call) -> Value | None:
        return call.receiver if self.target == "self" else call.find(self.target)


def _holds(condition: str, call: Call) -> bool:
    if condition == "()":
        return not call.args and not call.keywords
    where, _, wanted = condition.lstrip("!").partition("=")
    value = call.find(where)
    found = value is not None and any(fits(text.rstrip(SOME), wanted) for text in value.options)
    return found != condition.startswith("!")


@dataclass(frozen=True)
class CommandPattern:
    names: str
    operands: tuple[str, ...]
    flags: tuple[str, ...]
    target: str

    @classmethod
    def read(cls, text: str) -> CommandPattern:
        names, *words = text.split()
        target = next((word[1:] for word in words if word[0] == "@"), "")
        if target not in ("", "all", "first", "rest", "last", "copy") and target[0] != "-":
            raise ValueError(f"@{target} is not @all, @first, @rest, @last, @copy or @-flag")
        operands = tuple(word for word in words if word[0] not in "-!@")
        return cls(names, operands, tuple(word for word in words if word[0] in "-!"), target)

    def holds(self, args: Sequence[str]) -> bool:
        flagged = all(has_flag(args, flag.lstrip("!")) != (flag[0] == "!") for flag in self.flags)
        return flagged and _in_order(self.operands, args)

    def targets_in(self, args: Sequence[str]) -> list[str]:
        if self.target.startswith("-"):
            return flag_values(args, self.target)
        if self.target == "copy":
            return [into(source, end) for source, end in copies_in(args)]
        found = operands_of(args)
        parts = {"all": found, "first": found[:1], "rest": found[1:], "last": found[-1:]}
        return parts.get(self.target, [])


def copies_in(args: Sequence[str]) -> list[tuple[str, str]]:
    """Each source of a cp, mv or ln, with its destination."""
    found, folder = operands_of(args), flag_values(args, "-t|--target-directory")
    sources = [word for word in found if word not in folder] if folder else found[:-1]
    return [(source, end) for end in folder or found[-1:] for source in sources]


def into(source: str, destination: str) -> str:
    """A copy's target: the destination, and the name to use in it if it is a folder."""
    return f"{destination}\0{posixpath.basename(source.rstrip('/'))}"


def has_flag(args: Sequence[str], flags: str) -> bool:
    letters = {flag[1] for flag in flags.split("|") if len(flag) == 2}
    for word in args[: args.index("--")] if "--" in args else args:
        cluster = re.fullmatch(r"-[A-Za-z]{2,5}", word) and letters.intersection(word)
        if cluster or (word[:1] == "-" and fits(word.partition("=")[0], flags)):
            return True
    return False


def flag_values(args: Sequence[str], flags: str) -> list[str]:
    values = []
    for word, following in zip(args, [*args[1:], None], strict=False):
        flag, equals, value = word.partition("=")
        last_of_cluster = f"-{word[-1]}" if re.fullmatch(r"-[A-Za-z]{2,4}", word) else ""
        if equals and fits(flag, flags):
            values.append(value)
        elif following is not None and (fits(word, flags) or fits(last_of_cluster, flags)):
            values.append(following)
    return values


def operands_of(args: Sequence[str]) -> list[str]:
    end = args.index("--") if "--" in args else len(args)
    return [*(word for word in args[:end] if word[:1] != "-"), *args[end + 1 :]]


def _in_order(wanted: Sequence[str], args: Sequence[str]) -> bool:
    if not wanted:
        return True
    anywhere = wanted[0] == "..."
    wanted = wanted[anywhere:] or ["*"]
    for index, word in enumerate(args):
        if word[:1] == "-":
            continue
        if fits(word, wanted[0]) and _in_order(wanted[1:], args[index + 1 :]):
            return True
        # After a flag it may be the flag's value, as in `git -C repo push`.
        if not anywhere and not (index and args[index - 1][:1] == "-"):
            return False
    return False
