"""Comparing Markdown as it reads, formatted, without losing a change to its markers."""
