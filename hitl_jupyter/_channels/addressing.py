"""How a chat message names its question, and the commands that every chat takes."""

import re
import unicodedata

from .._core import replies
from .._core.model import Action

COMMANDS: dict[str, Action] = {"/more": "extend", "/stop": "stop"}

# Ids have no vowels, which keeps "model-2 please" from being taken for one.
_ID = r"[b-df-hj-np-tv-z][b-df-hj-np-tv-z0-9]{4}-[0-9]+"
_LEADING_ID = re.compile(rf"#?({_ID})(?![a-z0-9.-])[\s:,]*(\S.*)", re.IGNORECASE | re.DOTALL)
PHRASE = re.compile(rf"approve ({_ID})")


def split_id(text: str) -> tuple[str | None, str]:
    """The id that the text starts with, if any, and the rest."""
    if phrase := PHRASE.fullmatch(replies.plain(text)):
        return phrase[1], text
    # Character for character, since the rest may be a value and must arrive as it was typed.
    narrow = "".join(c if len(n := unicodedata.normalize("NFKC", c)) != 1 else n for c in text)
    match = _LEADING_ID.fullmatch(narrow)
    return (match[1].lower(), text[match.start(2) :]) if match else (None, text)
