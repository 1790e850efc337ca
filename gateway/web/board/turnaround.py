"""How long people take, by client, gate and person."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import chain
from statistics import median

from gateway.core.settings import Settings
from gateway.presentation.escaping import csv_text
from gateway.services.monitoring.call_history import PastCalls
from gateway.services.monitoring.summary import Summary

_COLUMNS = (
    "by",
    "id",
    "name",
    "waits",
    "median_wait_seconds",
    "worst_wait_seconds",
    "approvals",
    "median_rounds_to_approval",
    "most_rounds_to_approval",
)


@dataclass(slots=True)
class Figures:
    id: str = ""
    name: str = ""
    seconds: list[float] = field(default_factory=list)
    rounds: list[int] = field(default_factory=list)
    """For each approval, how many rounds it took."""
    expired: int = 0
    """How many of a person's waits ended because the round expired."""

    def add(self, length: timedelta, rounds: int | None) -> None:
        self.seconds.append(length.total_seconds())
        self.rounds += [rounds] if rounds else []

    @property
    def median(self) -> timedelta:
        return timedelta(seconds=median(self.seconds))

    @property
    def worst(self) -> timedelta:
        return timedelta(seconds=max(self.seconds))

    @property
    def median_rounds(self) -> float | None:
        return median(self.rounds) if self.rounds else None


@dataclass(frozen=True, slots=True)
class Turnaround:
    whole: Figures
    by: Mapping[str, Sequence[Figures]]
    """Under `client`, `gate` and `person`, the longest median first."""

    def csv(self) -> str:
        groups = {"all": [self.whole] if self.whole.seconds else [], **self.by}
        return csv_text([_COLUMNS, *(_row(by, figures) for by, rows in groups.items() for figures in rows)])


def turnaround(summaries: Iterable[Summary], past: PastCalls, settings: Settings) -> Turnaround:
    whole = Figures()
    clients, gates, people = (defaultdict[str, Figures](Figures) for _ in range(3))
    names = {}
    for summary in summaries:
        names[summary.slug] = summary.client
        calls = past.by_engagement.get(summary.slug, ())
        for wait in chain(summary.waits, *(call.waits for call in calls)):
            for figures in (whole, clients[summary.slug], gates[wait.about]):
                figures.add(wait.length, wait.rounds)
            for person, length in wait.answers:
                people[person].add(length, wait.rounds)
        for lapse in chain(summary.lapses, *(call.lapses for call in calls)):
            people[lapse.person].add(lapse.length, None)
            people[lapse.person].expired += 1
    groups = {"client": (clients, names.__getitem__), "gate": (gates, str), "person": (people, settings.name_of)}
    by = {}
    for group, (found, name_of) in groups.items():
        for key, figures in found.items():
            figures.id, figures.name = key, name_of(key)
        by[group] = sorted(found.values(), key=lambda figures: (-figures.median, -figures.worst, figures.id))
    return Turnaround(whole, by)


def _row(by: str, figures: Figures) -> Sequence[object]:
    waits = (len(figures.seconds), round(figures.median.total_seconds()), round(figures.worst.total_seconds()))
    typical = f"{figures.median_rounds:g}" if figures.rounds else None
    return by, figures.id, figures.name, *waits, len(figures.rounds), typical, max(figures.rounds, default=None)
