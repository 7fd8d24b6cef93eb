"""The front of a process that asks on behalf of other programs, for as long as they run."""

from .. import _wiring
from .._front import Front


class _ServerFront(Front):
    def cell_run(self) -> object:
        # Were it all one cell, as a script is, what was blocked once could never be asked again.
        return object()


def become_server(*, prompts: bool) -> None:
    _wiring.current().front = _ServerFront(None, _wiring.user(), prompts=prompts)
