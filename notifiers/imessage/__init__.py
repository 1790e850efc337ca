"""The iMessage channel."""
