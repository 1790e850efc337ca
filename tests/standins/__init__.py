"""Stateful stand-ins for the providers, on loopback. Each is a context manager; `settings` points a channel at it."""
