"""Reads which card a chat message names, whom it is for, and the reply that it holds."""

from dataclasses import replace

from ..._core.model import Reply
from .. import addressing
from . import taps
from .api import Api
from .history import History
from .messages import Message
from .register import Posted, Register


def leading_id(message: Message) -> str | None:
    return addressing.split_id(message.text)[0]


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
    # Ids can be foreseen or edited in, and nobody has read a question that has not been sent.
    if posted is None or not (message.text or message.is_media) or message.created < posted.created:
        return None
    if posted.is_in_group and _may_answer_others(message, register, history):
        return None
    return posted, reply_in(message, posted)


def mentions_others(message: Message, api: Api) -> bool:
    """Raises ServiceError if it has mentions and the bot's own id cannot be learned."""
    if addressing.opens_with_mention(message.text):
        return True
    return bool(message.mentions) and not message.mentions <= api.bot_ids()


def quotes_nothing(message: Message, history: History) -> bool:
    """Quoting the bot's "Which question?" names no more than the message that it was about."""
    while message.parent_id:
        earlier = _behind_hint(message, history)
        if earlier is None or not earlier.from_user or leading_id(earlier):
            return False
        message = earlier
    return True


def reply_in(message: Message, posted: Posted, *, is_named: bool = True) -> Reply:
    reply = addressing.reply_in(
        message.text, posted.question_id, taps.CHANNEL, message.id, message.edit
    )
    return replace(
        reply,
        saw_menu=posted.has_menu,
        responder=message.sender,
        allowed=message.sender in posted.allowed,
        named=is_named,
        caution="repeat",
        at=message.written,
    )


def _may_answer_others(message: Message, register: Register, history: History | None) -> bool:
    """Whether it follows up a colleague or another bot. Without a listing, it may."""

    def is_other(earlier: Message | None) -> bool:
        if earlier is None or history is None:
            return True
        return earlier.sender != message.sender and not history.is_ours(earlier)

    if message.mentions:  # they say whom it is for
        return False
    if message.parent_id and register.by_message(message.parent_id) is None:
        return is_other(history.get(message.parent_id) if history else None)
    if not message.is_in_thread or leading_id(message):
        return False
    # In a thread every reply seems to quote the card, whichever message it answers.
    return history is None or any(map(is_other, history.earlier_in_thread(message)))


def _card_of(message: Message, register: Register, history: History | None) -> Posted | None:
    if question_id := leading_id(message):
        return register.by_question(question_id)
    # Quoting a hint names the question that the hint was about, whatever the chain began with.
    if history and (earlier := _behind_hint(message, history)):
        return register.by_message(earlier.id) or _card_of(earlier, register, history)
    return register.by_message(message.parent_id) if message.parent_id else None


def _behind_hint(message: Message, history: History) -> Message | None:
    """If the message quotes our bot's hint, the message that drew that hint."""
    hint = history.get(message.parent_id)
    return history.get(hint.parent_id) if hint and history.is_ours(hint) else None
