"""Passes replies and reviews to and from other processes, through the log folder."""

import functools
from collections.abc import Callable
from concurrent.futures import Future

from .._core.errors import HitlError
from .._core.model import Outcome, Reply, Review
from .._core.redaction import Redactor
from .._core.words import say
from .._log import answering, layout, mail
from .._log.store import Store

# A chat service wants a response to a button within three seconds.
_RESPONSE_TIME = 1.5


class OtherProcesses:
    def __init__(
        self,
        store: Store,
        redactor: Callable[[], Redactor],
        hear: Callable[[Reply], Future[Outcome]],
    ) -> None:
        self._store, self._redactor, self._hear = store, redactor, hear
        self.awaiting: dict[mail.Letter, tuple[Future[Outcome], float]] = {}

    def deliver(self, reply: Reply, response: Future[Outcome], now: float) -> None:
        """Take a reply to a question that this desk does not hold."""
        result: Outcome | mail.Letter = Outcome("unknown", say("en", "unknown"))
        try:
            run = layout.locate(reply.question_id, self._store.root, copies=False)
            if run is not None:
                result = answering.deliver(run, reply, now, self._redactor())
        except (OSError, HitlError):
            pass  # "unknown" lets the channel try another way
        if isinstance(result, Outcome):
            response.set_result(result)
        else:
            self.awaiting[result] = response, now + _RESPONSE_TIME

    def exchange(
        self, now: float, shared: set[tuple[layout.RunFolder, str]]
    ) -> list[tuple[str, Review]]:
        """Read this process's mail, and the responses to what it sent. Returns any reviews.

        `shared` are further mailboxes: a collective question may carry another rank's id.
        """
        for letter, (response, until) in list(self.awaiting.items()):
            outcome = letter.response()
            if outcome or now >= until:
                del self.awaiting[letter]
                response.set_result(outcome or Outcome("forwarded", say("en", "forwarded")))
        reviews = []
        boxes = {(self._store.folder, self._store.writer), *shared}
        for letter, question_id, content in (each for box in boxes for each in mail.collect(*box)):
            if isinstance(content, Review):
                reviews.append((question_id, content))
            else:
                self._hear(content).add_done_callback(functools.partial(_respond, letter))
        return reviews


def _respond(letter: mail.Letter, response: Future[Outcome]) -> None:
    letter.respond(response.result())
