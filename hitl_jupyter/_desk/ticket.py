"""The desk's file on one question, and the caller's handle on it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from .._core.model import Decision, State
from .._core.protocols import Channel
from .courier import Errand


@dataclass(eq=False)
class Ticket:
    state: State  # written by the desk's thread alone
    channels: Sequence[Channel]
    away: Callable[[], str | None]
    # Called on the desk's thread after each change, before waiting code goes on.
    watch: Callable[[State], None] = lambda state: None
    posted: Future[None] = field(default_factory=Future)
    decided: Future[Decision] = field(default_factory=Future)
    blocks_cell: object = False  # the cell run in which some thread waits for it
    begun: bool = False
    errands: dict[Channel, Errand] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.state.question.id

    def reaches(self, channel: Channel) -> bool:
        """Whether this channel should have the question by now."""
        state = self.state
        if channel.role == "local" or channel in self.errands:
            return True
        if not (state.escalated and state.is_open):
            return False
        tries = [d for d in state.deliveries if d.channel in state.remote]
        return channel.role == "remote" or (bool(tries) and all(d.error for d in tries))
