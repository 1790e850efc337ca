"""A follower's place: which news it has dealt with, and which calls it has yet to."""

from __future__ import annotations

import fcntl
import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from gateway.errors import HitlError
from gateway.integrations.follow.news import News
from gateway.presentation.results import Permit
from gateway.store.files import make_dirs

_TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS began (at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS cursors (engagement TEXT PRIMARY KEY, cursor TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS done (engagement TEXT, gate TEXT, news TEXT, PRIMARY KEY (engagement, gate, news));
CREATE TABLE IF NOT EXISTS due_calls (engagement TEXT, gate TEXT, permit TEXT, PRIMARY KEY (engagement, gate));
"""


class Memory:
    """Safe to share among threads and processes. Whoever writes about an engagement holds its `turn`."""

    def __init__(self, folder: Path) -> None:
        make_dirs(folder / "locks", mode=0o700)
        self._folder, self._lock = folder, threading.RLock()
        with self._explained():
            self._db = sqlite3.connect(folder / "place.db", timeout=30, check_same_thread=False)
            self._db.executescript(_TABLES)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            cure = "Check the free space. If it is damaged, remove its folder to start again from what is not taken."
            raise HitlError(f"This cannot be used: {error}.", cure, file=str(self._folder / "place.db")) from None

    def _run(self, *statements: tuple[str, tuple[str, ...]]) -> list[Any]:
        """In one transaction. Gives the first column of the last one's rows."""
        with self._lock, self._explained(), self._db:
            return [[row[0] for row in self._db.execute(*statement)] for statement in statements][-1]

    def began(self) -> str | None:
        """When every engagement was first followed."""
        return next(iter(self._run(("SELECT min(at) FROM began", ()))), None)

    def begin(self, at: str) -> None:
        self._run(("INSERT INTO began VALUES (?)", (at,)))

    def cursor(self, engagement: str) -> str | None:
        """None for an engagement that was never read."""
        return next(iter(self._run(("SELECT cursor FROM cursors WHERE engagement = ?", (engagement,)))), None)

    def is_done(self, engagement: str, news: News) -> bool:
        query = "SELECT 1 FROM done WHERE engagement = ? AND gate = ? AND news = ?"
        return bool(self._run((query, (engagement, news.gate, news.name))))

    def mark_done(self, engagement: str, done: Iterable[News]) -> None:
        if rows := [(engagement, news.gate, news.name) for news in done]:
            self._run(*(("INSERT OR IGNORE INTO done VALUES (?, ?, ?)", row) for row in rows))

    def due_calls(self, engagement: str) -> list[Permit]:
        query = "SELECT permit FROM due_calls WHERE engagement = ? ORDER BY rowid"
        return [msgspec.json.decode(text, type=Permit) for text in self._run((query, (engagement,)))]

    def move_on(self, engagement: str, cursor: str, due: Iterable[Permit]) -> None:
        """The calls that are still due are kept, since the journal will not name them again."""
        rows = [(engagement, call.gate, json.dumps(asdict(call))) for call in due]
        self._run(
            ("DELETE FROM due_calls WHERE engagement = ?", (engagement,)),
            *(("INSERT INTO due_calls VALUES (?, ?, ?)", row) for row in rows),
            ("INSERT OR REPLACE INTO cursors VALUES (?, ?)", (engagement, cursor)),
        )

    @contextmanager
    def turn(self, engagement: str) -> Iterator[int | None]:
        """The lock's descriptor, or None if another process has it. A command that inherits it outlives a kill."""
        name = hashlib.sha256(ascii(engagement).encode()).hexdigest()[:32]
        with open(self._folder / "locks" / name, "ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                yield None
                return
            try:
                yield file.fileno()
            finally:
                # Closing would leave it with whatever the command started in the background.
                fcntl.flock(file, fcntl.LOCK_UN)

    def close(self) -> None:
        self._db.close()
