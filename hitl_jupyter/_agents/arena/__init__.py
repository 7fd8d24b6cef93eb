"""A panel of models that advises when nobody answers."""

from ..._config import Settings
from ..._config.arena_settings import Member
from ..._core.protocols import Channel


def build(settings: Settings) -> list[Channel]:
    """The arena's channel, or none until the user has set it up."""
    url, names = settings.arena_url, settings.arena_models
    if settings.arena_mode == "off" or not (settings.arena_panel or url or names):
        return []
    from ..._wiring import current
    from .channel import Arena
    from .models import Model
    from .panel import Panel

    models = [Model(member) for member in settings.arena_panel]
    if url and names:
        models += [Model(Member(name, name, url), settings.arena_api_key) for name in names]
    elif url or names:
        current().warn("The arena needs both HITL_ARENA_URL and HITL_ARENA_MODELS, and has one.")
    panel = Panel(models, deliberates=settings.arena_mode == "deliberative_analysis")
    return [Arena(panel, settings.arena_lead)] if models else []
