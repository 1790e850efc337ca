"""Editing a manifest beside an orchestrator that takes no lock."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.reading.engagement import EngagementSnapshot
from gateway.store.engagement.folder import Folder
from gateway.store.files import Busy, create_exclusive, lock_folder, replace_if_unchanged
from gateway.yamldoc import Edit, SpliceError, parse_file, splice

T = TypeVar("T")
_TRIES = 40


def save_edits(snapshot: EngagementSnapshot, edits: Sequence[Edit]) -> bool:
    """False if the manifest is no longer as read. The caller holds the lock."""
    if not edits:
        return True
    path = snapshot.folder.path / snapshot.source_name
    if not snapshot.folder.manifest_names:
        return create_exclusive(path, splice(parse_file(b"", path.name), edits))
    if snapshot.doc is None:
        snapshot.require_readable()
        return False
    try:
        data = splice(snapshot.doc, edits)
    except HitlError as error:
        raise SpliceError.of(snapshot.placed(error.problem)) from None
    return replace_if_unchanged(path, snapshot.doc.data, data, keep=snapshot.folder.own_folder("displaced"))


def until_saved(
    settings: Settings, slug: str, attempt: Callable[[EngagementSnapshot], T | None], *, may_be_new: bool = False
) -> T:
    """Run `attempt` on a fresh snapshot under the lock until it returns something. None means that it lost a race."""
    path = Folder(settings, slug).path
    for _ in range(_TRIES):
        with lock_folder(path):
            result = attempt(EngagementSnapshot(settings, slug, may_be_new=may_be_new))
        if result is not None:
            return result
        time.sleep(0.05)
    raise Busy("Something keeps rewriting the manifest, so it was left alone.", "Try again.", file=str(path))
