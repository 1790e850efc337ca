"""The state folder's SQLite file.

Losing it loses no decision, but ends every link, reply code, sign-in and API token, and open requests are sent again.
"""

from __future__ import annotations

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gateway.errors import HitlError
from gateway.store.state.signing_keys import prepare_state

FILE_NAME = "gateway.db"
LOCK_WAIT = 10.0
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schema:
    """The tables of one store module. A released step is never edited: a change is a further step."""

    name: str
    steps: tuple[str, ...]
    """Each is SQL statements, separated by semicolons."""


class Database:
    """One connection for all threads. A file that is deleted or damaged is replaced by an empty one."""

    def __init__(self, state_dir: Path, before_opening: Callable[[], None] = lambda: None) -> None:
        self._before_opening = before_opening
        self.path = state_dir / FILE_NAME
        self.generation = 0
        """Rises whenever the file is opened anew, and so may have lost its rows."""
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._identity = (0, 0)
        self._migrated: set[str] = set()

    @contextmanager
    def read(self, schema: Schema) -> Iterator[sqlite3.Connection]:
        """Raises `sqlite3.Error`, `OSError` or `HitlError`."""
        with self._lock:
            try:
                yield self._connect(schema)
            except sqlite3.DatabaseError as error:
                if is_damage(error):
                    self._set_aside(error)
                raise

    @contextmanager
    def write(self, schema: Schema) -> Iterator[sqlite3.Connection]:
        """One durable transaction. Inside another, it is part of that one."""
        with self.read(schema) as connection, _transaction(connection):
            yield connection

    def check(self) -> None:
        """Read the whole file, so that damage is found now and not by some later request."""
        try:
            with self.read(Schema("none", ())) as connection:
                if (found := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    self._set_aside(found)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise

    def close(self) -> None:
        with self._lock:
            if self._connection:
                with suppress(sqlite3.Error):
                    self._connection.close()
            self._connection = None
            self._migrated.clear()

    def _connect(self, schema: Schema) -> sqlite3.Connection:
        if self._connection and not self._connection.in_transaction and self._identify() != self._identity:
            self.close()
        if self._connection is None:
            try:
                self._connection = self._open()
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                self._set_aside(error)
                self._connection = self._open()
            self.generation += 1
        if schema.name not in self._migrated:
            nested = self._connection.in_transaction
            self._migrate(self._connection, schema)
            if not nested:
                self._migrated.add(schema.name)
        return self._connection

    def _open(self) -> sqlite3.Connection:
        self._before_opening()
        prepare_state(self.path.parent)
        if not self.path.exists():
            self._remove_journals()
            os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600))
        connection = sqlite3.connect(self.path, timeout=LOCK_WAIT, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = FULL")
            # On a Mac, nothing less empties the drive's own cache.
            connection.execute("PRAGMA fullfsync = ON")
            connection.execute("CREATE TABLE IF NOT EXISTS versions (name TEXT PRIMARY KEY, version INTEGER NOT NULL)")
        except sqlite3.Error:
            connection.close()
            raise
        self._identity = self._identify()
        return connection

    def _identify(self) -> tuple[int, int]:
        """With its log deleted, a connection would go on writing where no other process can see."""
        return _inode(str(self.path)), _inode(f"{self.path}-wal")

    def _migrate(self, connection: sqlite3.Connection, schema: Schema) -> None:
        with _transaction(connection):
            row = connection.execute("SELECT version FROM versions WHERE name = ?", (schema.name,)).fetchone()
            done = row[0] if row else 0
            if done > len(schema.steps):
                raise HitlError("A later release wrote this file.", "Upgrade hitl-gateway.", file=str(self.path))
            for number, step in enumerate(schema.steps[done:], done + 1):
                for statement in step.split(";"):
                    connection.execute(statement)
                connection.execute("INSERT OR REPLACE INTO versions VALUES (?, ?)", (schema.name, number))

    def _set_aside(self, error: sqlite3.Error | str) -> None:
        self.close()
        kept = self.path.with_name(f"{FILE_NAME}.damaged-{int(time.time())}")
        with suppress(FileNotFoundError):
            self.path.rename(kept)
        log.error("%s is damaged (%s) and was moved to %s. Open requests are sent again.", self.path, error, kept.name)

    def _remove_journals(self) -> None:
        for suffix in ("-wal", "-shm"):
            self.path.with_name(FILE_NAME + suffix).unlink(missing_ok=True)


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    except BaseException:
        with suppress(sqlite3.Error):
            connection.execute("ROLLBACK")
        raise


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0
