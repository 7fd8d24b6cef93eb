"""A panel of models that advises when nobody answers."""

from ..._config import Settings
from ..._core.protocols import Channel


def build(settings: Settings) -> list[Channel]:
    """The arena's channel, or none until the user has set it up."""
    return []
