"""Whom and which question a chat message is for, and the reply that it holds."""

import re
import unicodedata

from .._core import replies
from .._core.model import COMMANDS, Question, Reply

# Ids have no vowels and are not shaped like gpt35, so that a model's name is not taken for one.
_ID = r"(?![a-z]{2,3}[1-9][0-9]+-)[b-df-hj-np-tv-z][b-df-hj-np-tv-z0-9]{4}-[0-9]{1,12}"
_LEADING_ID = re.compile(rf"#?({_ID})(?![a-z0-9.-])[\s:,]*(?=\S)", re.IGNORECASE)
_PHRASE = re.compile(rf"approve ({_ID})")
# No id, command or phrase is longer. The limit matters, since normalising takes quadratic time.
_SHORT = 200
# @name but not ann@lab or pass@1, a command for a bot, and the markup of Slack, Discord and Feishu.
_MENTION = re.compile(r"(?<![A-Za-z0-9_./=-])[@＠]\w|^/\w+@|<at |<!(?:here|channel|everyone)")
_OPENING_MENTION = re.compile(r"[@＠]\w\S*\s+\S")


def split_id(text: str) -> tuple[str | None, str]:
    """The id that the text starts with, if any, and the rest."""
    if phrase := _PHRASE.fullmatch(_words(text)):
        return phrase[1], text
    # Character for character, since the rest may be a value and must arrive as it was typed.
    start = text[:_SHORT]
    narrow = "".join(c if len(n := unicodedata.normalize("NFKC", c)) != 1 else n for c in start)
    match = _LEADING_ID.match(narrow)
    return (match[1].lower(), text[match.end() :]) if match else (None, text)


def holds_mention(text: str) -> bool:
    """For a chat whose mentions are mere text. Our own bot's must have been taken out."""
    return _MENTION.search(text) is not None


def opens_with_mention(text: str) -> bool:
    """For a chat that lists its mentions, where a name can still be typed and not picked."""
    return _OPENING_MENTION.match(split_id(text)[1]) is not None


def disarm_markup(text: str) -> str:
    """For a text message, where <at> would call people and [a](b) would hide a link."""
    return text.replace("<", "‹").replace(">", "›").replace("](", "] (")


def stands_out_from_talk(text: str, question: Question, saw_menu: bool) -> bool:
    """Where people say other things too, only a command or an option counts as a bare reply."""
    if _words(text) in COMMANDS:
        return True
    reading = replies.read(question, text, saw_menu=saw_menu)
    return reading is not None and reading.value is None


def reply_in(text: str, question_id: str, channel: str, message_id: str, edit: int) -> Reply:
    """What a message says, with nothing yet about who said it. `edit` is 0 until it is edited."""
    text = split_id(text)[1]
    words, version = _words(text), f"{message_id} edit {edit}" if edit else message_id
    if words in COMMANDS:  # every version has the same id, so editing /more adds no more time
        return Reply(question_id, channel, COMMANDS[words], id=f"{message_id} {words}")
    if _PHRASE.fullmatch(words):
        return Reply(question_id, channel, proof=words, id=version)
    return Reply(question_id, channel, text=text, id=version)


def _words(text: str) -> str:
    return replies.plain(text) if len(text) <= _SHORT else ""
