"""Secrets that let someone in: personal links and API tokens."""
