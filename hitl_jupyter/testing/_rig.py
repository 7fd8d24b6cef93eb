"""What the contract's tests need of a chat's far end."""

from typing import Any


class Rig:
    """A stand-in for a chat service, and the people who use it. One is made for each test.

    The tests that need `tap`, `fail` or `heal` run only if it is defined:

        tap(containing, label)  `user` presses a button of the message that has this text
        fail()                  every call to the service fails from now on, for the time being
        heal()                  they work again
    """

    name: str  # as in HITL_TRANSPORT
    hears = True  # False for a one-way service
    has_quotes = True  # a reply can name the message that it is for
    knows_sender = True
    user: str  # someone on the allowlist
    stranger: str  # someone who is not

    def __init__(self, request: Any) -> None:
        """Start the stand-in. pytest's `request` gives fixtures, and `addfinalizer`."""

    def env(self) -> dict[str, str]:
        """The variables that point the chat at the stand-in."""
        raise NotImplementedError

    def arrived(self) -> list[str]:
        """The present text of each of the bot's messages, oldest first."""
        raise NotImplementedError

    def say(self, text: str, quoting: str | None = None) -> object:
        """`user` writes this, in reply to the bot's first message that contains `quoting`."""
        raise NotImplementedError

    def intrude(self, question_id: str) -> None:
        """`stranger` answers "lion" to this question."""
        raise NotImplementedError
