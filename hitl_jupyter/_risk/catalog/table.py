"""Lets a rule be written as lines of text."""

from ..model import Rule


def rule(id: str, risk: str, en: str, zh: str, calls: str = "", commands: str = "") -> Rule:
    return Rule(id, risk, (en, zh), _lines(calls), _lines(commands))


def _lines(block: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, block.splitlines())))
