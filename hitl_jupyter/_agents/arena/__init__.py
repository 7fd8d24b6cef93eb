"""A panel of models that advises when nobody answers."""

from collections.abc import Callable

from ..._config import Settings
from ..._config.arena_members import Member
from ..._core.protocols import Channel
from .models import Model


def models_of(settings: Settings, warn: Callable[[str], None]) -> list[Model]:
    """Empty until the user has set the arena up."""
    if settings.arena_mode == "off":
        return []
    url, names = settings.arena_url, settings.arena_models
    ours = ("HITL_", *settings.table.prefixes)
    models = [Model(member, withheld=ours) for member in settings.arena_panel]
    if url and names:
        models += [Model(Member(name, name, url), settings.arena_api_key) for name in names]
    elif url or names:
        warn("The arena needs both HITL_ARENA_URL and HITL_ARENA_MODELS, and has one.")
    return models


def build(settings: Settings, warn: Callable[[str], None]) -> list[Channel]:
    if not (models := models_of(settings, warn)):
        return []
    from .channel import Arena
    from .panel import Panel

    panel = Panel(models, deliberates=settings.arena_mode == "deliberative_analysis")
    return [Arena(panel, settings.arena_lead)]
