"""The one retry loop: it hands what is due to senders, a few at a time for each channel."""

from __future__ import annotations

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from gateway.core.request.key import Scope
from gateway.core.settings.people import CONSOLE
from gateway.errors import HitlError
from gateway.services.channel_names import WEBHOOK
from gateway.services.delivery.outbox import Outbox
from gateway.services.delivery.planner import Planner
from gateway.services.delivery.reasking import follow_settings
from gateway.services.delivery.sender import Sender
from gateway.services.monitoring.heartbeat import Heartbeat
from gateway.store.state.notices import Notices
from notifiers.tracebacks import log_unexpected

TICK = 1.0
"""Waits are no longer, since they count in a time that stands still while a laptop sleeps."""
LANE_WIDTH = 4
KEEP = timedelta(days=90)
AFTER_ERROR = timedelta(seconds=5)
LONGEST_SLOW_DOWN = 60
log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, outbox: Outbox, planner: Planner) -> None:
        self._outbox, self._planner = outbox, planner
        self._sender = Sender(outbox, self._slow_down)
        self._lock = threading.Condition()
        self.in_hand: dict[str, str] = {}
        """By effect, the channel of each that a sender is working on."""
        self._resting: dict[str, datetime] = {}
        """Channels and effects that are left alone until then."""
        self._generation = 0
        self._last: datetime | None = None
        self._pruned: datetime | None = None
        self._complained: datetime | None = None
        self._stop = threading.Event()
        self.heartbeat = Heartbeat()
        self.thread = threading.Thread(target=self._run, name="dispatch", daemon=True)

    def stop(self, patience: float) -> None:
        """Give calls that are under way a moment to be written down."""
        self._stop.set()
        self._outbox.stirred.set()
        with self._lock:
            self._lock.wait_for(lambda: not self.in_hand, patience)

    def work(self) -> None:
        """Do all that is due, on this thread."""
        self._outbox.stirred.set()
        while self._outbox.stirred.is_set():
            self._outbox.stirred.clear()
            self._pass(self._tend)

    def _run(self) -> None:
        while not self._stop.is_set():
            self._outbox.stirred.clear()
            started, pause = time.monotonic(), TICK
            try:
                with self.heartbeat.beat():
                    pause = self._pass(self._spawn)
            except Exception as error:
                self._complain(error)
            self._outbox.stirred.wait(pause - (time.monotonic() - started))

    def _spawn(self, effect_id: str) -> None:
        try:
            threading.Thread(target=self._tend, args=(effect_id,), name="send", daemon=True).start()
        except RuntimeError:
            with self._lock:
                del self.in_hand[effect_id]
            raise

    def _pass(self, run: Callable[[str], None]) -> float:
        """Start what is due, and return the seconds until more is."""
        outbox, now = self._outbox, self._outbox.gateway.now()
        channels = outbox.ledger.busy_channels()
        follow_settings(outbox)
        self._keep_house(now)
        with self._lock:
            resting = self._resting = {name: until for name, until in self._resting.items() if until > now}
            times = [now + timedelta(seconds=TICK), *resting.values()]
            in_hand = dict(self.in_hand)
        for channel in channels:
            # One at a time where order shows.
            width = 1 if channel == CONSOLE or channel.startswith(WEBHOOK) else LANE_WIDTH
            free = 0 if channel in resting else width - sum(lane == channel for lane in in_hand.values())
            for effect_id, due in outbox.ledger.queue(channel, width + len(resting)) if free else ():
                if due > now:
                    times.append(due)
                elif free and effect_id not in in_hand and effect_id not in resting and channel not in resting:
                    free -= 1
                    with self._lock:
                        self.in_hand[effect_id] = channel
                    run(effect_id)
        times += filter(None, [self._planner.schedule_due(now)])
        return (min(times) - now).total_seconds()

    def _tend(self, effect_id: str) -> None:
        try:
            if not self._stop.is_set():
                with self.heartbeat.beat():
                    self._sender.tend(effect_id)
        except Exception as error:
            self._complain(error)
            with self._lock:
                self._resting[effect_id] = self._outbox.gateway.now() + AFTER_ERROR
        finally:
            with self._lock:
                del self.in_hand[effect_id]
                self._lock.notify_all()
            self._outbox.stirred.set()

    def _slow_down(self, channel: str, seconds: float) -> None:
        with self._lock:
            self._resting[channel] = self._outbox.gateway.now() + timedelta(seconds=min(seconds, LONGEST_SLOW_DOWN))

    def _keep_house(self, now: datetime) -> None:
        outbox, generation = self._outbox, self._outbox.gateway.database.generation
        set_back = self._last is not None and now < self._last - timedelta(seconds=TICK)
        if set_back or self._last is None:
            outbox.ledger.rewind(outbox.gateway.now())
            outbox.ledger.release_quiet(now)
            with self._lock:
                self._resting.clear()
        if set_back or self._generation not in (0, generation):
            for summary in outbox.live_summaries.all():
                for gate in summary.open_gates:
                    outbox.gateway.schedule(Scope.holding(summary.slug, gate.id))
        self._last, self._generation = now, generation
        if self._complained and abs(now - self._complained) > 2 * AFTER_ERROR:
            self._complained = None
            outbox.live_summaries.alert("delivery", None)
        if self._pruned is None or abs(now - self._pruned) > timedelta(days=1):
            self._pruned = now
            outbox.ledger.prune(now - KEEP)
            Notices(outbox.gateway.database).prune(now - KEEP)

    def _complain(self, error: Exception) -> None:
        self._complained = self._outbox.gateway.now()
        expected = isinstance(error, OSError | sqlite3.Error | HitlError)
        cause = str(error).rstrip(".") if expected else f"{type(error).__name__} in the gateway"
        text = f"Messages are held up: {cause}. They are tried again."
        if not self._outbox.live_summaries.alert("delivery", text):
            return
        if expected:
            log.error(text)
        else:
            log_unexpected(text, error, self._outbox.configured.secrets)
