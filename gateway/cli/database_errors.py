"""What a command says when the database fails it."""

from __future__ import annotations

import sqlite3

from gateway.errors import HitlError
from gateway.store.state.database import FILE_NAME, is_damage

_WHICH = f"The database, {FILE_NAME} in the state folder,"


def explained(error: sqlite3.Error) -> HitlError:
    if is_damage(error):
        cure = "Run this again, which carries on with an empty one. `hitl restore --replace-database` uses a backup's."
        return HitlError(f"{_WHICH} is damaged, so this was not done.", cure)
    if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        cure = "Close whatever holds it, such as a database browser, and run this again."
        return HitlError(f"{_WHICH} is locked by another program, so this was not done.", cure)
    cure = "Run this as the gateway's user, and check the permissions and the free space."
    return HitlError(f"{_WHICH} cannot be used: {error}.", cure)
