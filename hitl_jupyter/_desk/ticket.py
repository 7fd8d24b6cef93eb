"""One question's state in this process. The desk updates it, and the caller waits on it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from .._core.model import Resolution, State
from .._core.protocols import Channel
from .._log.store import Store
from .worker import Outgoing, should_send

HELD = "no card, since too many questions came at once; it is in the digest"


@dataclass(eq=False)
class Ticket:
    state: State  # written by the desk's thread alone
    channels: Sequence[Channel]
    away: Callable[[], str | None]
    # Called on the desk's thread after each change, before waiting code goes on.
    watch: Callable[[State], None] = lambda state: None
    is_interrupted: Callable[[], bool] = lambda: False  # for a wait that Ctrl-C cannot reach
    posted: Future[None] = field(default_factory=Future)
    decided: Future[Resolution] = field(default_factory=Future)
    blocks_cell: object = False  # the cell run in which some thread waits for it
    store: Store | None = None  # if not the desk's own, as for a job's shared run
    admitted: bool = False  # the flood limit has let it have a card
    held: bool = False  # the flood limit has put it in the digest instead
    begun: bool = False
    outgoing: dict[Channel, Outgoing] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.state.question.id

    def conclude(self, decision: Resolution) -> None:
        """Settle a ticket that was never posted to a desk, such as a scripted one."""
        if not self.decided.done():
            self.state = replace(self.state, decision=decision)
            self.watch(self.state)
            self.decided.set_result(decision)

    def reaches(self, channel: Channel) -> bool:
        """Whether this channel should have the question by now."""
        state = self.state
        if channel.role == "local" or channel in self.outgoing:
            return True
        if not (self.admitted and (state.is_open or state.question.ends_series)):
            return False
        tries = [d.error for d in state.deliveries if d.channel in state.remote and d.error != HELD]
        return should_send(channel, tries)
