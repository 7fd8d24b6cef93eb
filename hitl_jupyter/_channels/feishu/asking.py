"""One question's card, from the first try at sending it to its outcome."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..._core import present
from ..._core.model import Json, State
from ..._core.times import to_iso
from .api import Api
from .audience import Audience
from .cards import Detail, Reach, question_card
from .errors import ServiceError
from .history import History
from .post import Post
from .register import Posted, Register

_log = logging.getLogger("hitl_jupyter")
# The service forgets a send's uuid after an hour, and a retry would then make a second card.
_UUID_LASTS = 3300.0


class Asking:
    def __init__(
        self,
        state: State,
        api: Api,
        audience: Audience,
        register: Register,
        redact: Callable[[str], str],
    ) -> None:
        self.state = state
        self.posted: Posted | None = None
        self.since = 0.0  # when it was sent, or settled
        self.reach: Reach | None = None  # what the card was last drawn for
        self.failure: ServiceError | None = None
        self.reported: str | None = None  # the trouble that the dialog knows of
        self._api, self._audience, self._register = api, audience, register
        self._redact: Callable[[str], str] = lambda text: redact(state.redact(text))
        # The same in any process that takes the question up, so that the service sees a repeat.
        self._post = Post(api, audience, f"{state.question.id} {to_iso(state.question.asked_at)}")
        self._post.in_doubt = state.resumed
        self._first_try: float | None = None
        self._has_menu = False

    @property
    def is_awaited(self) -> bool:
        return self.state.is_open or self.state.awaits_review

    def update(self, state: State, now: float) -> None:
        if self.state.is_open and not state.is_open:
            self.since = now
        self.state = state

    def show(self, reach: Reach, now: float) -> None:
        name, drawn = self.state.question.id, []
        if not self.is_awaited:
            self._register.drop_draft(name)
        draft = self._register.draft(name)

        def draw(detail: Detail, figures: Mapping[str, str]) -> Json:
            drawn.append(question_card(self.state, reach, self._redact, detail, figures, draft))
            return drawn[-1].card

        try:
            if self.posted is None:
                self._prepare(now)
            self._post.show(draw)
        except ServiceError as error:
            self.failure = error
            raise
        else:
            self.failure, self.reach = None, reach
            if self.is_awaited:  # a closed card lists nothing, and the last list still holds
                self._has_menu = drawn[-1].has_menu
        finally:
            if self.posted is None and self._post.message is not None:
                self._arrived(now)
            elif self.posted and self.posted.has_menu != self._has_menu:
                self.posted = replace(self.posted, has_menu=self._has_menu)
                self._register.add(self.posted)

    def _prepare(self, now: float) -> None:
        decision, question = self.state.decision, self.state.question
        # What a person settled elsewhere is no news. What happened for want of one is.
        news = decision is None or decision.status in ("provisional", "blocked")
        if self.failure is not None and not (news or self._post.in_doubt):
            raise ServiceError("fatal", str(self.failure))
        if self._first_try is None:
            self._first_try = question.asked_at if self.state.resumed else now
        if self.state.resumed and (sent := self._register.by_question(question.id)):
            self._post.message = sent.as_message()
        elif self._post.in_doubt and now - self._first_try > _UUID_LASTS:
            self._look_for_it()
        self._post.upload(() if question.private else question.context)

    def _look_for_it(self) -> None:
        target, question = self._audience.target, self.state.question
        chat = target if self._audience.is_group else self._register.chat_with(target)
        if chat is None:
            return
        try:
            app_id = self._api.credentials.app_id
            history = History(self._api, chat, question.asked_at - 3600, app_id)
            self._post.message = history.card_of(question.id, app_id)
        except ServiceError as error:
            if error.retry:
                raise

    def _arrived(self, now: float) -> None:
        message, question, audience = self._post.message, self.state.question, self._audience
        assert message is not None
        self.since = now
        self.posted = Posted(
            question.id,
            message.id,
            message.chat_id,
            audience.target,
            self._api.credentials.app_id or message.sender,
            message.created,
            audience.allowed,
            self._redact(question.text)[:1000],
            self._has_menu,
            question.language,
        )
        self._register.add(self.posted)
        fresh = self.state.is_open and not self.state.resumed
        if fresh and present.tone(question) == "critical" and audience.allowed:
            try:
                self._api.buzz(message.id, audience.allowed)
            except ServiceError as error:  # most apps lack the scope, and the card has arrived
                _log.info("hitl: Feishu did not buzz: %s", error)
