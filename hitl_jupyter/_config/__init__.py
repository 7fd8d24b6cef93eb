"""Settings: what each one means, and the places that their values come from."""

from .resolve import Resolver
from .settings import Settings, Table

__all__ = ["Resolver", "Settings", "Table"]
