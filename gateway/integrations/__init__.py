"""The orchestrator's side: the Python API, and what is built on it."""
