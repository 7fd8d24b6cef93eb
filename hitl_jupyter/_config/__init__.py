"""Settings: one table of them, and the places their values come from."""

from .resolve import Resolver
from .settings import Settings

__all__ = ["Resolver", "Settings"]
