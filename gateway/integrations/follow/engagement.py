"""Catching up with one engagement."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError
from gateway.integrations.follow.command import Command
from gateway.integrations.follow.memory import Memory
from gateway.integrations.follow.news import News, is_history, news_at
from gateway.presentation.results import Gate, Permit

FIRST_PAUSE, LONGEST_PAUSE = 2.0, 900.0
BUSY_PAUSE = 1.0


def back_off(failures: int) -> float:
    return min(FIRST_PAUSE * 2.0 ** min(failures - 1, 20), LONGEST_PAUSE)


@dataclass
class Followed:
    slug: str
    client: Client
    memory: Memory
    command: Command
    report: Callable[[str], None]
    began: str | None
    once: bool
    clock: Callable[[], float] = time.monotonic
    failed: dict[News, tuple[int, float]] = field(default_factory=dict)
    """How often each run has failed, and when it may be tried again."""
    unreadable: GatewayError | None = None
    """Why its gates cannot be read. Its calls are followed all the same."""

    def run_next(self) -> float | None:
        """Runs the command at most once. Gives the seconds after which to come again, or None if nothing is due."""
        with self.memory.turn(self.slug) as lock:
            if lock is None:
                return BUSY_PAUSE
            due = self._due()
            self.failed = {news: tries for news, tries in self.failed.items() if news in due}
            now = self.clock()
            for news, gate in due.items():
                if news not in self.failed or (not self.once and self.failed[news][1] <= now):
                    self._run(news, gate, lock)
                    return 0
            return min(at for _, at in self.failed.values()) - now if self.failed and not self.once else None

    def _due(self) -> dict[News, Gate]:
        """Read afresh before each run, so that a decision that was taken back meanwhile starts nothing."""
        cursor, kept = self.memory.cursor(self.slug), self.memory.due_calls(self.slug)
        calls, after, more = {call.gate: call for call in kept}, cursor or "", True
        try:
            while more:
                page = self.client.calls(self.slug, after=after)
                calls.update({call.gate: call for call in page.calls})
                after, more = page.cursor, page.more
        except GatewayError as error:
            if error.kind != "not_found":
                raise
            if cursor is None:
                self.memory.move_on(self.slug, "", ())
            return {}
        gates = [*self._gates(), *calls.values()]
        found = {news: gate for gate in sorted(gates, key=lambda gate: gate.decided_at or "") for news in news_at(gate)}
        if cursor is None:
            self.memory.mark_done(self.slug, (news for news, gate in found.items() if is_history(gate, self.began)))
        due = {news: gate for news, gate in found.items() if not self.memory.is_done(self.slug, news)}
        due_calls = [*{gate.gate: gate for gate in due.values() if isinstance(gate, Permit)}.values()]
        if (after, due_calls) != (cursor, kept) and not (cursor is None and self.unreadable):
            self.memory.move_on(self.slug, after, due_calls)
        return due

    def _gates(self) -> tuple[Gate, ...]:
        before, self.unreadable = self.unreadable, None
        try:
            return self.client.check(self.slug).gates
        except GatewayError as error:
            if error.kind in ("denied", "unavailable"):
                raise
            if error.kind != "not_found":
                self.unreadable = error
                if str(error) != str(before):
                    self.report(f"{self.slug}: its gates cannot be read. {error}")
            return ()

    def _run(self, news: News, gate: Gate, lock: int) -> None:
        facts = self._facts(news, gate)
        about = f"the {news.event} on {f'the call {gate.id}' if isinstance(gate, Permit) else f'gate {gate.gate}'}"
        if (failure := self.command.run(facts, lock)) is None:
            self.memory.mark_done(self.slug, [news])
            self.report(f"{self.slug}: the command ran for {about} ({facts['next']}).")
            return
        failures = self.failed.get(news, (0, 0))[0] + 1
        self.failed[news] = failures, self.clock() + back_off(failures)
        when = "at the next start" if self.once or self.command.stopped else f"in {back_off(failures):.0f} s"
        self.report(f"{self.slug}: the command failed for {about}: it {failure}. It is tried again {when}.")

    def _facts(self, news: News, gate: Gate) -> dict[str, Any]:
        if isinstance(gate, Permit):
            next_ = gate.next
        elif gate.status == "approved" and gate.taken:
            next_ = "already_taken"
        else:
            next_ = self.client.check(self.slug, gate.gate).next
        event = {"event": news.event, "question": news.question or None}
        return {**event, "engagement": self.slug, "next": next_, **asdict(gate)}
