"""What an option's title, or guidance, means for the work. ARK has no field for that."""

import re

from ..._core.replies import plain, yes_or_no

# The second line leaves out "delete the deferred jobs", which defers nothing.
_DEFER = (
    r"(?<![a-z])(?:defer(?:red|ring|ral|s)?|postpon(?:e|ed|ing))(?![a-z])"
    r"(?!(?<=ed) (?:jobs?|tasks?|runs?|items?|experiments?|work|files?|ones?)\b)"
    r"|推迟|延期|暂缓|搁置"
)
_NEGATION = (
    r"\b(?:not|no|never|dont|cannot|without|instead|than|avoid\w*|stop)\b|n['’]t\b"
    r"|[不勿]|无需|没必要|(?<![特分区个识级类差性])别(?![的人处])"
)
_CONDITION = r"\b(?:if|unless)\b|如果|除非"
# A negation before one of these belongs to the reason, as in "no GPU today so defer it".
_THEREFORE = r"\b(?:so|then|therefore)\b|所以|那|就|先"
_HALT = r"(?:stop|abort|cancel) (?:the |this )?(?:run|job|training|experiment|everything|here|now)"


def defers(words: str) -> bool:
    """Whether these words put the work off."""
    for clause in re.split(r"[,.;:，。；：\n]", words.lower()):
        if found := re.search(_DEFER, clause):
            before = clause[: found.start()]
            negated = re.search(_NEGATION, re.split(_THEREFORE, before)[-1])
            return not (negated or re.search(_CONDITION, before))
    return False


def refuses(words: str) -> bool:
    """Whether they end in a plain no, like "Do not train, stop" and unlike "No, use node 7"."""
    last = plain(re.split(r"[,.;，。；\n]", plain(words))[-1])
    return yes_or_no(last) is False or re.fullmatch(_HALT, last) is not None
