"""Whom a gate asks as its messages leave. Those that leave together share one reading of the engagement."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateway.core.audience.seats import Seat
from gateway.core.delivery.due import asked
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.services.context import Gateway
from gateway.services.reading.snapshot import Snapshot
from gateway.store.engagement.folder import Stamps

FRESH_FOR = timedelta(seconds=1)
"""Time alone changes who is asked, as when someone's leave ends."""


@dataclass(frozen=True, slots=True)
class OpenRound:
    round: Round
    asked: Mapping[str, Seat]
    settings: Settings


@dataclass(frozen=True, slots=True)
class _Reading:
    found: OpenRound
    folder: str
    stamps: Stamps
    at: datetime

    def is_fresh(self, now: datetime) -> bool:
        deadline = self.found.round.deadline
        return self.at <= now < self.at + FRESH_FOR and not (deadline and now >= deadline)


class OpenRounds:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._lock = threading.Lock()
        self._recent: dict[tuple[str, str], _Reading] = {}

    def of(self, slug: str, gate: str) -> OpenRound | None:
        """Raises `NotFound` or `OSError`."""
        gateway, kept = self._gateway, self._recent.get((slug, gate))
        same = kept and kept.found.settings is gateway.settings and kept.is_fresh(gateway.now())
        if kept and same and not kept.stamps.differ(kept.folder):
            return kept.found
        return self.note(gateway.snapshot(slug, gate), gate)

    def note(self, snapshot: Snapshot, gate: str) -> OpenRound | None:
        if (round_ := snapshot.state(gate).open_round) is None:
            return None
        now, folder = self._gateway.now(), snapshot.folder
        found = OpenRound(round_, asked(round_, snapshot.settings, now), snapshot.settings)
        with self._lock:
            self._recent = {key: reading for key, reading in self._recent.items() if reading.is_fresh(now)}
            self._recent[snapshot.slug, gate] = _Reading(found, str(folder.path), folder.stamps(), now)
        return found
