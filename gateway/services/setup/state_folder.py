"""Choosing a state folder that tidying a repository cannot reach, and moving one there."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.settings_edits import edit_settings, spelled
from gateway.store.files import TEMP_PREFIX, make_dirs, write_atomic
from gateway.store.settings_file import SettingsSource
from gateway.store.state import database
from gateway.store.state.server_lock import hold_server_lock
from gateway.store.state.signing_keys import FOLDER_MODE
from gateway.yamldoc import Set

_UNFINISHED = "moving-from"
"""In the new folder until the settings name it, so that a move which was cut short can start again."""


def project_name(project: Path) -> str:
    """The same for as long as the project stays where it is, and no other project's."""
    real = Path(os.path.realpath(project))
    words = re.sub(r"[^a-z0-9]+", "-", real.name.lower())[:40].strip("-") or "project"
    return f"{words}-{hashlib.sha256(os.fsencode(real)).hexdigest()[:8]}"


def user_folder(variable: str, default: str) -> Path:
    """An XDG base folder. A relative one is to be ignored."""
    named = os.environ.get(variable, "")
    return Path(named) if os.path.isabs(named) else Path.home() / default


def default_state_dir(project: Path) -> Path:
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return user_folder("XDG_DATA_HOME", usual) / "hitl" / project_name(project)


def is_a_default(state_dir: Path) -> bool:
    """Whether this is what `default_state_dir` gives for some project and some user."""
    return state_dir.parent.name == "hitl" and re.fullmatch(r".+-[0-9a-f]{8}", state_dir.name) is not None


def check_target(settings: Settings, target: Path) -> None:
    """Raises `HitlError` for a place that the state cannot go to."""
    old, new = Path(os.path.realpath(settings.state_dir)), Path(os.path.realpath(target))
    if new.is_relative_to(old) or new.is_relative_to(os.path.realpath(settings.engagements)):
        cure = "Choose a place outside both with --state-dir."
        raise HitlError("This is inside the engagements or the present state folder.", cure, file=str(target))
    unfinished = (new / _UNFINISHED).is_file() and (new / _UNFINISHED).read_bytes() == os.fsencode(old)
    if new.exists() and not unfinished and (not new.is_dir() or any(new.iterdir())):
        cure = "Choose a new or empty folder with --state-dir."
        raise HitlError("Something is there already, so the state folder was not moved.", cure, file=str(target))


def move_state(source: SettingsSource, target: Path) -> Settings:
    """Copy, compare, switch the settings, and only then remove: at every moment the settings name a whole folder."""
    settings = source.load()
    old = Path(os.path.realpath(settings.state_dir))
    if any(Path(os.path.realpath(path)).is_relative_to(old) for path in (settings.engagements, settings.file or "/")):
        cure = "Move the gateway's own files by hand, and set `state_dir`."
        raise HitlError("The state folder also holds the project, so it was not moved.", cure, file=str(old))
    check_target(settings, target)
    new = Path(os.path.realpath(target))
    with hold_server_lock(settings):
        partial = new.with_name(TEMP_PREFIX + new.name)
        shutil.rmtree(partial, ignore_errors=True)
        try:
            _copy(old, partial)
            write_atomic(partial / _UNFINISHED, os.fsencode(old))
            shutil.rmtree(new, ignore_errors=True)
            partial.rename(new)
        finally:
            shutil.rmtree(partial, ignore_errors=True)

        os.sync()
        moved = edit_settings(source, lambda root: [Set(spelled(root, "state_dir"), str(target))])
        (new / _UNFINISHED).unlink()
        shutil.rmtree(old)
        if settings.state_dir.is_symlink():
            settings.state_dir.unlink()
    return moved


def _copy(old: Path, new: Path) -> None:
    make_dirs(new.parent, mode=FOLDER_MODE)
    make_dirs(new, mode=old.stat().st_mode & 0o777)
    for path in sorted(old.iterdir()):
        if path.name in (f"{database.FILE_NAME}-wal", f"{database.FILE_NAME}-shm"):
            continue
        if path.name == database.FILE_NAME:
            _copy_database(path, new / path.name)
        elif path.is_symlink():
            (new / path.name).symlink_to(os.path.realpath(path))
        elif path.is_dir():
            _copy(path, new / path.name)
        elif path.is_file():
            write_atomic(new / path.name, data := path.read_bytes(), mode=path.stat().st_mode & 0o777)
            if (new / path.name).read_bytes() != data:
                raise HitlError("The copy differs, so nothing was moved.", "Check that disk.", file=str(new))


def _copy_database(old: Path, new: Path) -> None:
    """Through SQLite, so that what a killed gateway left in the log comes along."""
    write_atomic(new, b"", mode=0o600)
    with closing(sqlite3.connect(old, timeout=10)) as source, closing(sqlite3.connect(new)) as target:
        # `backup` would wait for ever for a lock, where a query gives up.
        source.execute("SELECT COUNT(*) FROM sqlite_master").fetchone()
        source.backup(target)
