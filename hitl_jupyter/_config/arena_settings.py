"""The settings of the arena."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core.times import seconds
from . import parsers
from .spec import Spec, secret, setting

if TYPE_CHECKING:
    from .arena_members import Member


def _panel(value: object, name: str) -> object:
    from .arena_members import panel

    return panel(value, name)


class ArenaSettings:
    """
    arena_panel: The models that advise on a critical question that nobody answers.
    arena_url: An OpenAI-compatible endpoint, as a short way to a panel.
    arena_models: The models to ask there.
    arena_mode: quick_panel, deliberative_analysis or off.
    arena_lead: The panel starts this long before the deadline.
    """

    arena_panel: tuple[Member, ...] = setting(
        (), _panel, "arena.panel", trust="user", is_nested=True
    )
    arena_url: str | None = setting(None, parsers.model_url, "arena.url", "HITL_ARENA_URL", "user")
    arena_models: tuple[str, ...] = setting(
        (), parsers.names, "arena.models", "HITL_ARENA_MODELS", "user"
    )
    arena_api_key: str | None = secret("HITL_ARENA_API_KEY")
    arena_mode: str = setting(
        "quick_panel",
        parsers.choice("quick_panel", "deliberative_analysis", "off"),
        "arena.mode",
        "HITL_ARENA_MODE",
    )
    arena_lead: float = setting(120.0, seconds, "arena.lead", "HITL_ARENA_LEAD")

    @property
    def arena_values(self) -> list[object]:
        """All of the above, to tell when the arena must be built again."""
        declared = (name for name, each in vars(ArenaSettings).items() if isinstance(each, Spec))
        return [getattr(self, name) for name in declared]
