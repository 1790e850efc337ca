"""The `Idempotency-Key` of each request that was carried out, with a hash of what it asked."""

from __future__ import annotations

from datetime import datetime, timedelta

from gateway.store.state.database import Database, Schema

KEPT = timedelta(days=30)
SCHEMA = Schema(
    "replays",
    (
        """CREATE TABLE replays (
            token TEXT NOT NULL, key TEXT NOT NULL, hash TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (token, key));
        CREATE INDEX replays_by_time ON replays (at)""",
    ),
)


def recall(database: Database, token: str, key: str) -> str | None:
    with database.read(SCHEMA) as connection:
        row = connection.execute("SELECT hash FROM replays WHERE token = ? AND key = ?", (token, key)).fetchone()
    return row["hash"] if row else None


def remember(database: Database, token: str, key: str, hashed: str, now: datetime) -> None:
    with database.write(SCHEMA) as connection:
        connection.execute("DELETE FROM replays WHERE at < ?", ((now - KEPT).timestamp(),))
        connection.execute("INSERT OR IGNORE INTO replays VALUES (?, ?, ?, ?)", (token, key, hashed, now.timestamp()))
