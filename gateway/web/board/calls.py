"""An engagement's calls, a page at a time, however many there have been."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from gateway.services.calls.changes import read_calls
from gateway.services.monitoring.summary import GateBrief, Summary, summarize
from gateway.services.snapshot import Snapshot
from gateway.store.engagement.calls import journal, journal_length

_LINES_A_PAGE = 60
_MOST_OPEN = 25


@dataclass(frozen=True, slots=True)
class CallsPage:
    rows: list[GateBrief]
    page: int
    pages: int
    more_open: bool


def calls_page(snapshot: Snapshot, watched: Summary | None, page: int, now: datetime) -> CallsPage | None:
    """The open ones lead. A call is on each page in whose span of the journal it changed."""
    length = journal_length(snapshot.folder)
    pages = max(1, -(-length // _LINES_A_PAGE))
    page = min(max(page, 1), pages)
    end = length - (page - 1) * _LINES_A_PAGE
    changed = journal(snapshot.folder, max(end - _LINES_A_PAGE, 0), min(end, _LINES_A_PAGE))
    waiting = [gate.id for gate in watched.gates if gate.tool] if watched and page == 1 else []
    calls = read_calls(snapshot.settings, snapshot.slug, [*waiting[::-1][:_MOST_OPEN], *reversed(changed)])
    rows = [gate for call in calls for gate in summarize(call, now).gates]
    return CallsPage(rows, page, pages, len(waiting) > _MOST_OPEN) if rows or length else None
