"""Draws cards. Nothing here does I/O, and no card holds Markdown: all text is plain_text."""

from .fit import WEBHOOK_BYTES, Detail
from .notice import abandoned_card, notice_card
from .question import question_card
from .view import ReplyPath

__all__ = ["WEBHOOK_BYTES", "Detail", "ReplyPath", "abandoned_card", "notice_card", "question_card"]
