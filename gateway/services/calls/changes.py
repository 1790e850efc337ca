"""Which calls have changed, for a follower who remembers its place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from gateway.core.settings import Settings
from gateway.services.calls.permits import report_of
from gateway.services.calls.snapshot import CallSnapshot
from gateway.store.engagement.calls import cursor_at, journal, journal_length
from gateway.store.engagement.folder import Folder
from gateway.store.files import lock_folder

PAGE = 200


def changes(settings: Settings, slug: str, after: str | None = None) -> dict[str, Any]:
    """Each call whose record has grown since `after`, as it stands now. A cursor that does not fit is the start."""
    folder = Folder(settings, slug)
    # A line is written before the record that it announces, under this lock.
    with lock_folder(folder.path):
        length = journal_length(folder)
    start = int(match[0]) if (match := re.match("[0-9]{1,12}", after or "")) else 0
    if start > length or cursor_at(folder, start) != after:
        start = 0
    end = min(start + PAGE, length)
    calls = [report_of(one).data for one in read_calls(settings, slug, journal(folder, start, end - start))]
    return {"cursor": cursor_at(folder, end), "more": end < length, "calls": calls}


def read_calls(settings: Settings, slug: str, names: Iterable[str]) -> Iterator[CallSnapshot]:
    """Each once, and without those that are gone."""
    snapshots = (CallSnapshot(settings, slug, name) for name in dict.fromkeys(names) if name)
    return (snapshot for snapshot in snapshots if snapshot.asking)
