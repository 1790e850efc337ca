"""A warning in the log when an engagement gains a problem, for those who are not looking at the board."""

from __future__ import annotations

import threading

from gateway.logs import log_event
from gateway.services.monitoring.live_summaries import LiveSummaries

_NAMED_IN_FIRST_SCAN = 10


class ProblemLog:
    def __init__(self, live_summaries: LiveSummaries) -> None:
        self._live_summaries = live_summaries
        self._lock = threading.Lock()
        self._known: dict[str, tuple[str, ...]] = {}
        self._unnamed: set[str] = set()
        live_summaries.listeners.append(self._hear)

    def _hear(self, slug: str | None) -> None:
        with self._lock:
            scanning = self._live_summaries.progress is not None
            if slug:
                self._look(slug, scanning)
            if self._unnamed and not scanning:
                log_event("more engagements have problems", warning=True, count=len(self._unnamed), see="hitl status")
                self._unnamed.clear()

    def _look(self, slug: str, scanning: bool) -> None:
        summary, before = self._live_summaries.get(slug), set(self._known.pop(slug, ()))
        if not (summary and summary.problems):
            return
        self._known[slug] = summary.problems
        if not (gained := [problem for problem in summary.problems if problem not in before]):
            return
        if scanning and len(self._known) > _NAMED_IN_FIRST_SCAN:
            self._unnamed.add(slug)
        else:
            log_event("problem found", warning=True, engagement=slug, problem=gained[0], more=len(gained) - 1 or None)
