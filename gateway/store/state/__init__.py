"""The gateway's state folder: its keys, its lock and its SQLite tables."""
