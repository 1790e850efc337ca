"""Finding and erasing what the state folder holds of one engagement."""

from __future__ import annotations

import json
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gateway.errors import HitlError
from gateway.store.files import make_dirs
from gateway.store.state import converted, idempotency_keys, object_copies, standing_counts, summaries, tokens, unsent
from gateway.store.state.database import FILE_NAME, Database
from gateway.store.state.signing_keys import FOLDER_MODE

_BY_ENGAGEMENT = (
    "records",
    object_copies.FOLDER,
    converted.FOLDER,
    unsent.FOLDER,
    summaries.FOLDER,
    standing_counts.FOLDER,
)
"""The folders that have a folder or a file for each engagement."""


def remembered(state_dir: Path) -> set[str]:
    """The engagements that the state folder has files of."""
    return {path.name for folder in _BY_ENGAGEMENT for path in (state_dir / folder).glob("[!.]*")}


def record_copies(state_dir: Path, slug: str) -> dict[str, Path]:
    """Those of its gates and of its calls, by their paths under `hitl/`."""
    top = state_dir / "records" / slug
    return {str(file.relative_to(top)): file for file in sorted(top.rglob("*.yaml"))}


def files_of(state_dir: Path, slug: str) -> list[Path]:
    """Its folders, and each database that was set aside with its name inside, since those cannot be edited."""
    folders = [path for name in _BY_ENGAGEMENT if os.path.lexists(path := state_dir / name / slug)]
    aside = sorted(state_dir.glob(f"{FILE_NAME}.*"))
    holding = {_without_suffix(path) for path in aside if slug.encode() in path.read_bytes()}
    return [*folders, *(path for path in aside if _without_suffix(path) in holding)]


def _without_suffix(path: Path) -> str:
    return re.sub(r"-(wal|shm)$", "", path.name)


def _tables(connection: sqlite3.Connection) -> list[str]:
    """Any module's table is covered, provided that it calls its column `engagement`."""
    query = """SELECT one.name FROM sqlite_master AS one, pragma_table_info(one.name) AS part
        WHERE one.type = 'table' AND part.name = 'engagement'"""
    return [row[0] for row in connection.execute(query)]


def _tokens_naming(connection: sqlite3.Connection, slug: str) -> Iterator[tuple[sqlite3.Row, list[str]]]:
    for row in connection.execute("SELECT * FROM tokens").fetchall():
        if slug in (patterns := json.loads(row["engagements"])):
            yield row, [pattern for pattern in patterns if pattern != slug]


def rows_of(database: Database, slug: str) -> int:
    with database.read(tokens.SCHEMA) as connection:
        queries = (f'SELECT COUNT(*) FROM "{table}" WHERE engagement = ?' for table in _tables(connection))
        counted: int = sum(connection.execute(query, (slug,)).fetchone()[0] for query in queries)
        return counted + len([*_tokens_naming(connection, slug)])


def keep_in_mind(state_dir: Path, slug: str) -> None:
    """Until `erase_files`, so that an erasure that is cut short can be finished even if it had only rows to erase."""
    make_dirs(state_dir / "records" / slug, mode=FOLDER_MODE)


def erase_rows(database: Database, slug: str) -> None:
    """Also from the free pages and the log, where SQLite keeps what was deleted or overwritten."""
    with database.write(tokens.SCHEMA) as connection:
        for row, others in _tokens_naming(connection, slug):
            if others or row["metrics"]:
                change = "UPDATE tokens SET engagements = ? WHERE name = ?"
                connection.execute(change, (json.dumps(others), row["name"]))
            else:
                tokens.remove(database, row["name"])
                idempotency_keys.drop_token(database, row["name"])
        idempotency_keys.drop_unassigned(database, slug)
        for table in _tables(connection):
            connection.execute(f'DELETE FROM "{table}" WHERE engagement = ?', (slug,))
    with database.read(tokens.SCHEMA) as connection:
        connection.execute("VACUUM")
        if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            message = "Another program is reading the database, so its log still holds what was deleted."
            raise HitlError(message, "Close that program, and do this again.", file=str(database.path))


def erase_files(state_dir: Path, slug: str) -> None:
    for path in files_of(state_dir, slug):
        with suppress(FileNotFoundError):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
