"""Blockers in ARK's format: requests in needs_human.json, decisions in hitl_decisions.yaml."""
