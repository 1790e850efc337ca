"""Passkeys that were made and not yet pinned. They count for nothing, since whoever reads a link can propose one."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime

from gateway.core.passkeys.keys import Passkey
from gateway.store.state.database import Database, Schema

SCHEMA = Schema(
    "proposed_passkeys",
    (
        """CREATE TABLE proposed_passkeys (
            person TEXT NOT NULL, id TEXT NOT NULL, spki BLOB NOT NULL, origin TEXT NOT NULL, made REAL NOT NULL)""",
    ),
)


@dataclass(frozen=True, slots=True)
class Proposal:
    person: str
    key: Passkey
    made: datetime


class ProposedPasskeys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, proposal: Proposal) -> None:
        key = proposal.key
        with self._database.write(SCHEMA) as connection:
            values = (proposal.person, key.id, key.spki, key.origin, proposal.made.timestamp())
            connection.execute("INSERT INTO proposed_passkeys VALUES (?, ?, ?, ?, ?)", values)

    def all(self) -> list[Proposal]:
        with self._database.read(SCHEMA) as connection:
            rows = connection.execute("SELECT * FROM proposed_passkeys ORDER BY made").fetchall()
        return [
            Proposal(
                row["person"],
                Passkey(id=row["id"], spki=row["spki"], origin=row["origin"]),
                datetime.fromtimestamp(row["made"], UTC),
            )
            for row in rows
        ]

    def drop(self, person: str, key: Passkey) -> None:
        with self._database.write(SCHEMA) as connection:
            where = "person = ? AND id = ? AND spki = ? AND origin = ?"
            connection.execute(f"DELETE FROM proposed_passkeys WHERE {where}", (person, key.id, key.spki, key.origin))
