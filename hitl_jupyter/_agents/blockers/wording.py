"""What an option's title, or guidance, means for the work. ARK has no field for that."""

import re

from ..._core.replies import yes_or_no

# "Deferred" before a noun describes something else, as in "delete the deferred jobs".
_DEFER = (
    r"(?<![a-z])(?:defer(?:ring|ral|s)?|postpon(?:e|ing)"
    r"|(?:deferred|postponed)(?! (?!until|till|to|for|by|and|because|pending)[a-z]))(?![a-z])"
    r"|推迟|延期|暂缓|搁置"
)
# Each must govern the verb: "no GPU today so defer it" and 特别慢先推迟 negate nothing.
_NEGATED = (
    r"(?:\b(?:not|never|dont|cannot|without|instead|than|avoid\w*|stop|no (?:need|more))|n['’]t)"
    r"(?: (?!so\b|then\b|and\b|just\b)\S+){0,2} $|\bno $|\b(?:if|unless)\b"
    r"|不[再想能可]?$|不[要用必得]|没必要|无需|勿|(?<![特分区个识级类差性])别(?![的人处])|如果|除非"
)


def defers(words: str) -> bool:
    """Whether these words put the work off."""
    for clause in _clauses(words):
        if found := re.search(_DEFER, clause):
            return not re.search(_NEGATED, clause[: found.start()])
    return False


def refuses(words: str) -> bool:
    """Whether they end in a plain no, like "Do not train, stop" and unlike "No, use node 7"."""
    return any(yes_or_no(clause) is False for clause in _clauses(words)[-1:])


def _clauses(words: str) -> list[str]:
    return list(filter(str.strip, re.split(r"[,.;:，。；：\n]", words.lower())))
