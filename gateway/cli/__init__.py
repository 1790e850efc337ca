"""The `hitl` program."""
