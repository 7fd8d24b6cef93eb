"""Works out which card a message quotes, through hints and threads, and whom it is for."""

from dataclasses import replace

from ..._channels import addressing
from ..._channels.chat.sent import SentLog, SentQuestion
from . import taps
from .api import Api
from .listing import Listing
from .messages import FeishuMessage


def resolved(
    message: FeishuMessage, sent: SentLog, listing: Listing | None = None
) -> FeishuMessage | None:
    """The message with what it refers to filled in, or None if it is nothing to our bot."""
    if not message.from_user:
        card, tap = sent.by_message(message.quoted), taps.read_receipt(message.text)
        # A receipt counts only from our own app, and only under its own card.
        if card and tap and (message.sender, tap.question_id) == (card.app_id, card.question_id):
            return replace(message, relayed=tap, sender=str(tap.responder))
        return None
    if not (message.text or message.is_media):
        return None
    if card := _card_of(message, sent, listing):
        is_in_group = card.target == card.chat
        if is_in_group and _may_answer_others(message, sent, listing):
            return None
        return replace(message, about=card.question_id)
    is_direct = message.target != message.chat_id
    if is_direct and listing and _quotes_nothing(message, listing):
        return replace(message, quoted=None)
    return message


def mentions_others(message: FeishuMessage, api: Api) -> bool:
    """Raises ServiceError if it has mentions and the bot's own id cannot be learned."""
    if addressing.opens_with_mention(message.text):
        return True
    return bool(message.mentions) and not message.mentions <= api.bot_ids()


def _quotes_nothing(message: FeishuMessage, listing: Listing) -> bool:
    """A quote of the bot's "Which question?" is as bare as the message that it answered."""
    while message.quoted:
        earlier = _behind_hint(message, listing)
        if earlier is None or not earlier.from_user or earlier.leading_id:
            return False
        message = earlier
    return True


def _may_answer_others(message: FeishuMessage, sent: SentLog, listing: Listing | None) -> bool:
    """Whether it follows up a colleague or another bot. Without a listing, it may."""

    def is_other(earlier: FeishuMessage | None) -> bool:
        if earlier is None or listing is None:
            return True
        return earlier.sender != message.sender and not listing.is_ours(earlier)

    if message.mentions:  # they say whom it is for
        return False
    if message.quoted and sent.by_message(message.quoted) is None:
        return is_other(listing.get(message.quoted) if listing else None)
    if not message.is_in_thread or message.leading_id:
        return False
    # In a thread every reply seems to quote the card, whichever message it answers.
    return listing is None or any(map(is_other, listing.earlier_in_thread(message)))


def _card_of(message: FeishuMessage, sent: SentLog, listing: Listing | None) -> SentQuestion | None:
    if question_id := message.leading_id:
        return sent.by_question(question_id)
    # Quoting a hint names the question that the hint was about, whatever the chain began with.
    if listing and (earlier := _behind_hint(message, listing)):
        return sent.by_message(earlier.id) or _card_of(earlier, sent, listing)
    return sent.by_message(message.quoted)


def _behind_hint(message: FeishuMessage, listing: Listing) -> FeishuMessage | None:
    """If the message quotes our bot's hint, the message that the hint answered."""
    hint = listing.get(message.quoted)
    return listing.get(hint.quoted) if hint and listing.is_ours(hint) else None
