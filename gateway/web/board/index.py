"""The board's lists, kept in order as engagements change, so that a page costs little however many there are."""

from __future__ import annotations

import re
import threading
import unicodedata
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf
from operator import attrgetter
from typing import Any, Generic, TypeVar

from gateway.core.settings import Person, Settings
from gateway.services.context import Gateway
from gateway.services.monitoring.call_history import CallHistory, PastCalls
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.services.monitoring.summary import DecisionBrief, GateBrief, Summary

T = TypeVar("T")
_KEY = attrgetter("key")
_SPELLED = {"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "ı": "i", "ŋ": "n", "ə": "e", "’": "'", "ʼ": "'"}


@dataclass(frozen=True, slots=True)
class Item(Generic[T]):
    key: tuple[Any, ...]
    """Unique in its list."""
    summary: Summary
    part: T


@dataclass(slots=True)
class Lists:
    waiting: list[Item[GateBrief]] = field(default_factory=list)
    """Oldest first."""
    attention: list[Item[str]] = field(default_factory=list)
    engagements: list[Item[str]] = field(default_factory=list)
    """By name, each with its `standing`."""
    decisions: list[Item[DecisionBrief]] = field(default_factory=list)
    """Newest first."""

    def each(self) -> tuple[list[Item[Any]], ...]:
        return self.waiting, self.attention, self.engagements, self.decisions


def standing(summary: Summary) -> str:
    """An engagement in one word."""
    if summary.problems or summary.next in ("repair", "unknown"):
        return "repair"
    if summary.only_calls or (summary.next == "proceed" and summary.open_gates):
        return "waiting" if summary.open_gates else "running"
    if summary.next != "proceed":
        return {"wait": "waiting", "revise": "revising", "stop": "stopped"}[summary.next]
    states = {phase.state for phase in summary.phases}
    if "failed" in states:
        return "stopped"
    if untaken := [gate for gate in summary.gates if gate.untaken]:
        return "adopted" if all(gate.adopted for gate in untaken) else "untaken"
    return "cleared" if "waiting" in states else "complete" if states <= {"reusable"} else "running"


def fold(*texts: str) -> str:
    """For search, which ignores case and accents."""
    text = " ".join(texts).casefold()
    if text.isascii():
        return text
    return "".join(map(_bare, unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=4096)
def _bare(char: str) -> str:
    """A stroke or a hook is no separate mark to Unicode, but the letter's name gives it away."""
    if unicodedata.combining(char):
        return ""
    marked = re.match(r"LATIN \w+ LETTER (\w) WITH ", unicodedata.name(char, ""))
    return marked[1].lower() if marked else _SPELLED.get(char, char)


def _lists_of(summary: Summary) -> Lists:
    slug, word = summary.slug, standing(summary)
    by_name = (fold(summary.client), slug)
    troubled = word in ("repair", "stopped") or summary.blockers or summary.active_halt is not None
    troubled = troubled or any(gate.stranded or gate.warnings or gate.changing for gate in summary.gates)
    return Lists(
        waiting=[
            Item((gate.since.timestamp() if gate.since else inf, slug, gate.id), summary, gate)
            for gate in summary.open_gates
            if gate.status != "blocked"
        ],
        attention=[Item((word != "repair", *by_name), summary, word)] if troubled else [],
        engagements=[Item(by_name, summary, word)],
        decisions=[_decision_item(summary, decision) for decision in summary.decisions],
    )


def _decision_item(summary: Summary, decision: DecisionBrief) -> Item[DecisionBrief]:
    return Item((-decision.at.timestamp(), summary.slug, -decision.round, decision.gate), summary, decision)


def _words(part: object, settings: Settings) -> Iterable[str]:
    if isinstance(part, GateBrief):
        return (
            part.call_id or part.id,
            part.heading,
            part.glimpse,
            *(settings.name_of(seat.person) for seat in part.seats),
        )
    return (part.call_id or part.gate, part.heading, part.glimpse, *part.by) if isinstance(part, DecisionBrief) else ()


class Index:
    def __init__(self, gateway: Gateway, live_summaries: LiveSummaries) -> None:
        self._gateway, self._live_summaries = gateway, live_summaries
        self._lock = threading.Lock()
        self._version = 0
        self._lists = Lists()
        self._summaries: dict[str, Summary] = {}
        self._texts: dict[str, str] = {}
        self._settings = gateway.settings
        self._calls = CallHistory(gateway, live_summaries)

    def past_calls(self, me: Person) -> PastCalls:
        return self._calls.of(summary for summary in self._live_summaries.all() if me.covers(summary.slug))

    @contextmanager
    def found(self, search: str, me: Person, past: PastCalls) -> Iterator[Lists]:
        """What `me` may see that holds every word of `search`. The lists are good only inside the block."""
        with self._lock:
            self._catch_up()
            terms = set(fold(search).split())
            yield self._narrowed(terms, me, past) if terms or me.bounded else self._lists

    def _catch_up(self) -> None:
        if self._settings is not self._gateway.settings:
            self._settings, self._texts = self._gateway.settings, {}
        since, self._version = self._version, self._live_summaries.version
        for slug in self._live_summaries.changed_since(since):
            if (new := self._live_summaries.get(slug)) is self._summaries.get(slug):
                continue
            self._texts.pop(slug, None)
            if old := self._summaries.pop(slug, None):
                for whole, own in zip(self._lists.each(), _lists_of(old).each(), strict=True):
                    for item in own:
                        del whole[bisect_left(whole, item.key, key=_KEY)]
            if new:
                self._summaries[slug] = new
                for whole, own in zip(self._lists.each(), _lists_of(new).each(), strict=True):
                    for item in own:
                        insort(whole, item, key=_KEY)

    def _text(self, summary: Summary) -> str:
        if (text := self._texts.get(summary.slug)) is None:
            words = (word for part in (*summary.gates, *summary.decisions) for word in _words(part, self._settings))
            text = self._texts[summary.slug] = fold(summary.client, summary.slug, *dict.fromkeys(words))
        return text

    def _older_calls(self, summary: Summary, terms: set[str], past: PastCalls) -> list[Item[DecisionBrief]]:
        """Return the decisions on calls that a search finds, and that are too old for the summary to have them."""
        name, recent = fold(summary.client, summary.slug), {decision.gate for decision in summary.decisions}
        if not (left := [term for term in terms if term not in name]):
            return []
        decisions = (call.decision for call in past.by_engagement.get(summary.slug, ()) if call.decision)
        texts = (
            (decision, fold(*_words(decision, self._settings))) for decision in decisions if decision.gate not in recent
        )
        return [_decision_item(summary, decision) for decision, text in texts if all(term in text for term in left)]

    def _narrowed(self, terms: set[str], me: Person, past: PastCalls) -> Lists:
        summaries = [summary for summary in self._summaries.values() if not me.bounded or me.covers(summary.slug)]
        with_calls = (summary for summary in summaries if summary.slug in past.by_engagement)
        older = [item for summary in with_calls for item in self._older_calls(summary, terms, past)]
        has_older = {item.summary.slug for item in older}
        for term in terms:
            summaries = [summary for summary in summaries if summary.slug in has_older or term in self._text(summary)]
        # By slug, the terms that the engagement's own name does not explain.
        names = ((summary.slug, fold(summary.client, summary.slug)) for summary in summaries)
        rest = {slug: [term for term in terms if term not in name] for slug, name in names}

        def of_engagements(items: list[Item[T]]) -> list[Item[T]]:
            return [item for item in items if item.summary.slug in rest]

        def of_parts(items: list[Item[T]]) -> list[Item[T]]:
            return [
                item
                for item in of_engagements(items)
                if not (left := rest[item.summary.slug])
                or all(term in fold(*_words(item.part, self._settings)) for term in left)
            ]

        lists = self._lists
        return Lists(
            of_parts(lists.waiting),
            of_engagements(lists.attention),
            of_engagements(lists.engagements),
            sorted([*of_parts(lists.decisions), *older], key=_KEY),
        )
