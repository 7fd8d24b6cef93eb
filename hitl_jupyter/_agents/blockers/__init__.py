"""Blockers: ARK's needs_human.json in, and its hitl_decisions.yaml out."""

from .call import needs_human

__all__ = ["needs_human"]
