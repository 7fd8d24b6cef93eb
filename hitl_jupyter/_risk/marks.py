"""Private-use characters that stand in a string for what is not plain text.

They survive joining, formatting and the shell's parser, so a value keeps its meaning all the way.
"""

import glob
import os
import posixpath
import re

HOLE = "\ue000"  # a part that only running the code would give
TEMP = "\ue001"  # a folder or file from tempfile or mktemp
SOME = "\ue002"  # the code takes only some of what this names
SECRET = "\ue003"
PERSONAL = "\ue004"
STAR, ONE, CLASS = "\ue005", "\ue006", "\ue007"  # *, ? and [ as wildcards

_WILD = str.maketrans("*?[", STAR + ONE + CLASS)
_PLAIN = str.maketrans(STAR + ONE + CLASS, "*?[", SOME)
_SHOWN = {**_PLAIN, **dict.fromkeys(map(ord, HOLE + TEMP + SECRET + PERSONAL), "…")}
_UNKNOWN = re.compile(f"[{HOLE}{TEMP}{SECRET}{PERSONAL}]")
_WILDCARD = re.compile(f"[{STAR}{ONE}{CLASS}]")


def wild(pattern: str) -> str:
    return pattern.translate(_WILD)


def is_wild(text: str) -> bool:
    return bool(_WILDCARD.search(text))


def literal_root(pattern: str) -> str:
    """The deepest path in a pattern that has no wildcard."""
    while is_wild(pattern):
        pattern = posixpath.dirname(pattern)
    return pattern


def is_known(text: str) -> bool:
    return not _UNKNOWN.search(text)


def is_resolved(path: str) -> bool:
    return is_known(path) and os.path.isabs(path)  # noqa: PTH117


def as_glob(text: str) -> str:
    return glob.escape(text).translate(_PLAIN)


def shown(text: str) -> str:
    return text.translate(_SHOWN)
