"""The built-in rules. The first pattern that fits a call or a command decides, so order counts."""

from ..model import UNCHECKED
from . import critical, high, medium
from .harmless import HARMLESS

RULES = (*critical.RULES, *high.RULES, UNCHECKED, *medium.RULES)

__all__ = ["HARMLESS", "RULES"]
