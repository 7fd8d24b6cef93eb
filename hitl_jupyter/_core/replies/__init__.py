"""Reads a reply in words. When in doubt it reads nothing: a hint costs less than a wrong run."""

from .names import by_name, menu
from .reading import LONGEST, Reading, match, match_each, means_keep, read, split_off
from .reasons import qualifies
from .spelling import begins_with_yes, noes, number, plain, sense, yes_or_no

__all__ = [
    "LONGEST",
    "Reading",
    "begins_with_yes",
    "by_name",
    "match",
    "match_each",
    "means_keep",
    "menu",
    "noes",
    "number",
    "plain",
    "qualifies",
    "read",
    "sense",
    "split_off",
    "yes_or_no",
]
