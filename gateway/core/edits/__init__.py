"""The edits to a manifest: asking, resuming, the entry that mirrors a record, and the safe repairs."""
