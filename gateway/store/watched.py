"""Telling the project that a gateway watches from a clone of it.

A clone has a copy of every approval, and never learns that one was taken or cancelled. So only the watched project
hands approvals out.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.store.engagement.identity import folder_identity
from gateway.store.files import make_dirs, write_atomic
from gateway.store.state.server_lock import last_served

_MARK = ".hitl-watched"
"""A folder among the engagements, for an orchestrator that cannot read the state folder. Git never carries it."""


def mark_watched(settings: Settings) -> None:
    """Note that a gateway watches this very folder. Raises `OSError`."""
    if not is_marked(settings):
        make_dirs(mark := settings.engagements / _MARK, mode=0o755)
        write_atomic(mark / ".gitignore", b"*\n", mode=0o644)
        write_atomic(mark / "folder", _identity(settings.engagements).encode(), mode=0o644)


def is_marked(settings: Settings) -> bool:
    """Whether a gateway has marked this folder. The mark of a copied folder does not fit the copy."""
    with suppress(OSError):
        return (settings.engagements / _MARK / "folder").read_text() == _identity(settings.engagements)
    return False


def _identity(folder: Path) -> str:
    return folder_identity(folder) or f"{folder.stat().st_ino}\n"


def require_watched(settings: Settings, *, has_record: bool) -> None:
    """Raises `HitlError` in a clone or a copy. `has_record` says whether the request in question has one here."""
    if not _is_watched(settings, has_record):
        raise HitlError(
            "No gateway watches this copy of the project, so it hands out no approval.",
            "Run this in the gateway's own project, or reach the gateway with --url.",
            file=str(settings.engagements),
        )


def _is_watched(settings: Settings, has_record: bool) -> bool:
    served = last_served(settings.state_dir)
    if served and os.path.isdir(served):
        return os.path.isdir(settings.engagements) and served.samefile(settings.engagements)
    if is_marked(settings):
        return True

    if _is_missing(settings.state_dir):
        # Only a project for which no key has been made yet rightly has no state folder.
        return not (settings.trusted_keys or has_record)
    project = settings.file.parent if settings.file else settings.engagements.parent
    if Path(os.path.normpath(settings.state_dir)).is_relative_to(project):
        # Git leaves the state folder behind, so the project was moved here whole.
        return True
    return served is None and os.access(settings.state_dir, os.R_OK)


def _is_missing(path: Path) -> bool:
    """A folder that this user may not look for is not known to be missing."""
    try:
        path.stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False
