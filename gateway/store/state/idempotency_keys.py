"""The `Idempotency-Key` of each request that was carried out, with a hash of what it asked."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateway.store.state.database import Database, Schema

KEPT = timedelta(days=30)
SCHEMA = Schema(
    "replays",
    (
        """CREATE TABLE replays (
            token TEXT NOT NULL, key TEXT NOT NULL, hash TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (token, key));
        CREATE INDEX replays_by_time ON replays (at)""",
        "ALTER TABLE replays ADD COLUMN attempt TEXT",
        "ALTER TABLE replays ADD COLUMN engagement TEXT",
    ),
)


@dataclass(frozen=True, slots=True)
class Asked:
    hashed: str
    attempt: str | None
    """Given by the caller or counted by the gateway. It finds the request again after others have used the gate."""


def recall(database: Database, token: str, key: str) -> Asked | None:
    with database.read(SCHEMA) as connection:
        row = connection.execute("SELECT * FROM replays WHERE token = ? AND key = ?", (token, key)).fetchone()
    return Asked(row["hash"], row["attempt"]) if row else None


def remember(database: Database, token: str, key: str, asked: Asked, now: datetime, *, engagement: str) -> None:
    with database.write(SCHEMA) as connection:
        connection.execute("DELETE FROM replays WHERE at < ?", ((now - KEPT).timestamp(),))
        connection.execute(
            "INSERT OR IGNORE INTO replays VALUES (?, ?, ?, ?, ?, ?)",
            (token, key, asked.hashed, now.timestamp(), asked.attempt, engagement),
        )


def drop_token(database: Database, token: str) -> None:
    with database.write(SCHEMA) as connection:
        connection.execute("DELETE FROM replays WHERE token = ?", (token,))


def drop_unassigned(database: Database, slug: str) -> None:
    """Rows of an earlier release do not say whose they are, so those go that have the name as a word."""
    word = re.compile(rf"(?<![^\W_]){re.escape(slug)}(?![^\W_])")
    with database.write(SCHEMA) as connection:
        for row in connection.execute("SELECT * FROM replays WHERE engagement IS NULL").fetchall():
            if word.search(f"{row['key']} {row['attempt']}"):
                connection.execute("DELETE FROM replays WHERE token = ? AND key = ?", (row["token"], row["key"]))
