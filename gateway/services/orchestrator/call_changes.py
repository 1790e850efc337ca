"""Which calls have changed, for a follower who remembers its place."""

from __future__ import annotations

from gateway.core.settings import Settings
from gateway.presentation.results import Calls
from gateway.services.orchestrator.permits import permit_of
from gateway.services.reading.call import read_calls
from gateway.store.engagement.calls import cursor_at, journal, journal_length, place_of
from gateway.store.engagement.folder import Folder
from gateway.store.files import lock_folder

PAGE = 200


def changes(settings: Settings, slug: str, after: str = "") -> Calls:
    """Return each call whose record has grown since the cursor `after`, as it stands now."""
    folder = Folder(settings, slug)
    # A line is written before the record that it announces, under this lock.
    with lock_folder(folder.path):
        length = journal_length(folder)
    start = place_of(folder, after, length)
    end = min(start + PAGE, length)
    calls = read_calls(settings, slug, journal(folder, start, end - start))
    return Calls(cursor=cursor_at(folder, end), more=end < length, calls=tuple(map(permit_of, calls)))
