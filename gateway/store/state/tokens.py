"""API tokens. Only a hash of each is kept, so the file gives none away."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from gateway.store.state.database import Database, Schema

SCHEMA = Schema(
    "tokens",
    (
        """CREATE TABLE tokens (
            name TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, engagements TEXT NOT NULL,
            metrics INTEGER NOT NULL, created REAL NOT NULL)""",
    ),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Token:
    name: str
    engagements: tuple[str, ...]
    """Patterns such as `acme*`."""
    metrics: bool
    created: datetime

    def covers(self, slug: str) -> bool:
        return any(fnmatchcase(slug, pattern) for pattern in self.engagements)


def _token(row: sqlite3.Row) -> Token:
    return Token(
        name=row["name"],
        engagements=tuple(json.loads(row["engagements"])),
        metrics=bool(row["metrics"]),
        created=datetime.fromtimestamp(row["created"], UTC),
    )


def add(database: Database, token: Token, hashed: str) -> bool:
    """False if the name is in use."""
    values = (token.name, hashed, json.dumps(token.engagements), token.metrics, token.created.timestamp())
    with database.write(SCHEMA) as connection:
        return connection.execute("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?, ?)", values).rowcount == 1


def by_hash(database: Database, hashed: str) -> Token | None:
    with database.read(SCHEMA) as connection:
        row = connection.execute("SELECT * FROM tokens WHERE hash = ?", (hashed,)).fetchone()
    return _token(row) if row else None


def every(database: Database) -> list[Token]:
    with database.read(SCHEMA) as connection:
        return [_token(row) for row in connection.execute("SELECT * FROM tokens ORDER BY name")]


def remove(database: Database, name: str) -> bool:
    with database.write(SCHEMA) as connection:
        return connection.execute("DELETE FROM tokens WHERE name = ?", (name,)).rowcount == 1
