"""Gating a tool call from Python: the decorator, and what the adapters for agent frameworks share."""
