"""Files and SQLite: engagement folders, records, stored bytes, keys and the state folder."""
