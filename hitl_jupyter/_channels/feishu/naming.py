"""Reads which card a chat message names, and the reply that it holds."""

from ..._core import replies
from ..._core.model import Reply
from ..addressing import COMMANDS, PHRASE, split_id
from . import taps
from .history import History
from .messages import Message
from .register import Posted, Register


def leading_id(message: Message) -> str | None:
    return split_id(message.text)[0]


def named(
    message: Message, register: Register, history: History | None = None
) -> tuple[Posted, Reply] | None:
    """The reply in a message that names one of this host's cards, by quote, id or receipt."""
    if not message.from_user:
        posted = register.by_message(message.parent_id) if message.parent_id else None
        if posted is None or message.sender != posted.app_id:
            return None
        relayed = taps.read_receipt(message.text, posted.allowed)
        return (posted, relayed) if relayed and relayed.question_id == posted.question_id else None
    posted = _card_of(message, register, history)
    # Ids can be foreseen, and nobody has read a question that has not been sent.
    if posted is None or not message.text or message.created < posted.created:
        return None
    return posted, reply_in(message, posted)


def quotes_nothing(message: Message, history: History) -> bool:
    """Quoting the bot's "Which question?" names no more than the message that it was about."""
    while message.parent_id:
        earlier = _behind_hint(message, history)
        if earlier is None or not earlier.from_user or leading_id(earlier):
            return False
        message = earlier
    return True


def reply_in(message: Message, posted: Posted, *, is_named: bool = True) -> Reply:
    text = split_id(message.text)[1]
    words = replies.plain(text)
    is_phrase = PHRASE.fullmatch(words) is not None
    return Reply(
        posted.question_id,
        taps.CHANNEL,
        COMMANDS.get(words, "answer"),
        text=None if is_phrase or words in COMMANDS else text,
        responder=message.sender,
        allowed=message.sender in posted.allowed,
        named=is_named,
        id=message.id,
        caution="repeat",
        proof=words if is_phrase else None,
        at=message.created,
    )


def _card_of(message: Message, register: Register, history: History | None) -> Posted | None:
    if question_id := leading_id(message):
        return register.by_question(question_id)
    # Quoting a hint names the question that the hint was about, whatever the chain began with.
    if history and (earlier := _behind_hint(message, history)):
        return register.by_message(earlier.id) or _card_of(earlier, register, history)
    return register.by_message(message.parent_id) if message.parent_id else None


def _behind_hint(message: Message, history: History) -> Message | None:
    """If the message quotes a bot's hint, the message that drew that hint."""
    hint = history.get(message.parent_id)
    return history.get(hint.parent_id) if hint and not hint.from_user else None
