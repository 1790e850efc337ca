"""The threads that reconcile engagements, and the scan that finds changes which raised no event."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from gateway.core.request.key import unit_of
from gateway.services.context import Gateway
from gateway.services.monitoring.heartbeat import Heartbeat
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.services.monitoring.saved_summaries import SavedSummaries
from gateway.services.monitoring.summary import trouble
from gateway.services.reconcile import CHANGING_PACE, RETRY, Asked, Look, reconcile
from gateway.services.snapshot import read_ahead
from gateway.store.engagement.folder import Stamps
from gateway.store.engagement.names import folder_names
from gateway.watcher.file_events import FileEvents
from gateway.watcher.first_scan import FirstScan
from gateway.watcher.open_calls import OpenCalls, call_at
from gateway.watcher.schedule import Rank, Schedule

TICK = 0.25
RESTLESS_FOR = 2.0
MOST_WORKERS = 8
SCAN_SHARE, SCAN_SHARE_BESIDE_EVENTS = 0.015, 0.005
"""The part of a core that scanning may use; a big folder is scanned less often."""
AFTER_SLEEP = timedelta(seconds=60)
"""How long expiry waits for the network to bring in answers that were given in time."""
log = logging.getLogger(__name__)


class Watcher:
    def __init__(
        self, gateway: Gateway, live_summaries: LiveSummaries, *, each_tick: Callable[[], None] = lambda: None
    ) -> None:
        self._gateway, self._live_summaries, self._each_tick = gateway, live_summaries, each_tick
        self._schedule, self._heartbeat = Schedule(), Heartbeat()
        self._stamps: dict[str, Stamps | None] = {}
        self._restless: dict[str, tuple[Asked, float]] = {}
        self._changing: set[str] = set()
        self._open_calls = OpenCalls()
        self._saved = SavedSummaries(gateway, live_summaries)
        self._first_scan = FirstScan(live_summaries, self._saved, self._schedule)
        self._events: FileEvents | None = None
        self._clocks, self._clocks_lock = (gateway.now(), time.monotonic()), threading.Lock()
        self._stop, self._scan_now, self._scanned = threading.Event(), threading.Event(), threading.Event()
        jobs: dict[str, Callable[[], None]] = {
            # One worker never takes the backlog, so a live change does not wait behind a first scan.
            "reconcile-live": lambda: self._work(backlog=False),
            "reconcile": lambda: self._work(backlog=True),
            "scan": self._keep_scanning,
            "clock": self._keep_time,
            "file-events": self._keep_listening,
        }
        self._threads = [threading.Thread(target=job, name=name, daemon=True) for name, job in jobs.items()]
        gateway.poke, gateway.notice_jump = self._schedule.soon, self._notice_jump

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._scan_now.set()
        self._scanned.set()
        self._schedule.close()
        deadline = time.monotonic() + 0.5
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(max(0, deadline - time.monotonic()))
        self._saved.write()

    @property
    def alive(self) -> bool:
        return self._heartbeat.steady and all(thread.is_alive() for thread in self._threads)

    def look_at_all(self) -> None:
        """After a change that no file shows, such as new settings. Open gates go first."""
        summaries = self._live_summaries.all()
        units = (unit_of(one.slug, gate.id) for one in summaries for gate in one.open_gates)
        self._schedule.sometime(units, Rank.FIRST)
        self._schedule.sometime(list(self._stamps), Rank.LAST)

    def _work(self, *, backlog: bool, wait: bool = True) -> None:
        while slug := self._schedule.take(backlog=backlog, wait=wait):
            try:
                with self._heartbeat.beat():
                    look = self._look_at_unit(slug)
                if look.again_at:
                    self._schedule.soon(slug, (look.again_at - self._gateway.now()).total_seconds())
            finally:
                self._schedule.done(slug)
            # Relief that stayed for a whole backlog would only take turns at the interpreter, and slow it down.
            if not wait and not self._schedule.held_up(TICK):
                return

    def _look_at_unit(self, unit: str) -> Look:
        slug, _, call = unit.partition("/")
        if call:
            look = self._look_at_call(slug, call)
            self._saved.note_call(slug)
        else:
            settings = self._gateway.settings
            look = self._look(slug)
            self._saved.note(slug, look, settings)
        return look

    def _look(self, slug: str) -> Look:
        asked, since = self._restless.pop(slug, (None, time.monotonic()))
        steady = asked if time.monotonic() - since >= RESTLESS_FOR else None
        first = not self._stamps.get(slug) or slug in self._live_summaries.unchecked
        try:
            look = reconcile(self._gateway, slug, sweep=first, steady=steady)
        except Exception as error:
            # One bad engagement must not stop the others.
            cause = error.strerror if isinstance(error, OSError) else f"{type(error).__name__} in the gateway"
            summary = trouble(slug, f"The folder `{slug}` could not be read: {cause}. It is tried again.")
            if self._live_summaries.get(slug) != summary:
                log.error("Could not reconcile %s: %s", slug, cause, exc_info=not isinstance(error, OSError))
            self._live_summaries.put(slug, summary)
            look = Look(again_at=self._gateway.now() + RETRY)
        if look.restless is not None:
            self._restless[slug] = (look.restless, since)
        # Files that are being written put nothing on the board until they rest, or have been waited for.
        if look.restless is None or steady is not None:
            self._first_scan.reconciled(slug)
        if look.changing:
            self._changing.add(slug)
        elif look.restless is None:
            self._changing.discard(slug)
        if look.stamps or (self._gateway.settings.engagements / slug).is_dir():
            self._stamps[slug] = look.stamps
        return look

    def _look_at_call(self, slug: str, name: str) -> Look:
        try:
            return reconcile(self._gateway, slug, name)
        except Exception as error:
            cause = error.strerror if isinstance(error, OSError) else f"{type(error).__name__} in the gateway"
            if self._live_summaries.call_trouble(slug, name, f"A call could not be read: {cause}. It is tried again."):
                log.error("Could not read %s of %s: %s", name, slug, cause, exc_info=not isinstance(error, OSError))
            return Look(again_at=self._gateway.now() + RETRY)

    def _keep_scanning(self) -> None:
        hurried = True
        while not self._stop.is_set():
            started, spent = time.monotonic(), time.thread_time()
            scan = self._scan()
            while self._step(scan):
                if self._stop.is_set():
                    return
                self._scan_now.wait(0.0005 if hurried else self._rest_after(spent))
                spent = time.thread_time()
            self._scanned.set()
            left = self._gateway.settings.scan_interval.total_seconds() - (time.monotonic() - started)
            hurried = self._scan_now.wait(max(left, self._rest_after(spent)))
            self._scan_now.clear()

    def _rest_after(self, spent: float) -> float:
        return (time.thread_time() - spent) / (SCAN_SHARE_BESIDE_EVENTS if self._events else SCAN_SHARE)

    def _step(self, scan: Iterator[bool]) -> bool:
        with self._heartbeat.beat():
            return next(scan, False)

    def _scan(self) -> Iterator[bool]:
        """It yields where it can rest, so that a big folder is scanned at an even pace and not in bursts."""
        root = self._gateway.settings.engagements
        try:
            names = folder_names(self._gateway.settings)
            self._gateway.root.check(self._gateway.settings)
        except OSError as error:
            text = f"The folder {root} cannot be read: {error.strerror}. Nothing is withdrawn; it is tried again."
            if self._live_summaries.alert("root", text):
                log.warning(text)
            self._live_summaries.progress = None
            return
        if self._live_summaries.alert("root", None):
            log.info("The folder %s is back.", root)
        if self._live_summaries.progress == (0, 0):
            steps = self._first_scan.run(self._gateway.settings, names, self._open_calls, self._stamps.setdefault)
            yield from (True for count, _ in enumerate(steps, 1) if count % 64 == 0)
            return
        new = [name for name in names if name not in self._stamps]
        for slug in new:
            self._find_calls(slug)
        self._schedule.sometime(new)
        present = set(names)
        for count, slug in enumerate(list(self._stamps), 1):
            stamps = self._stamps[slug] if slug in present else self._stamps.pop(slug)
            if stamps is None:
                self._schedule.sometime([slug])
            elif slug not in present or stamps.differ(f"{root}/{slug}"):
                self._schedule.sometime([slug], Rank.FIRST)
            self._find_calls(slug)
            if count % 64 == 0:
                yield True

    def _find_calls(self, slug: str) -> None:
        if names := self._open_calls.changed(f"{self._gateway.settings.engagements}/{slug}"):
            self._schedule.sometime((unit_of(slug, name) for name in names), Rank.FIRST)

    def _notice_jump(self) -> None:
        """Also before anything expires, or a round would do so just after waking, with no wait for late answers."""
        with self._clocks_lock:
            wall, steady = self._clocks
            now, _ = self._clocks = self._gateway.now(), time.monotonic()
            # Timers count in monotonic time, which stands still while a laptop sleeps.
            if abs(jump := (now - wall).total_seconds() - (time.monotonic() - steady)) > 2:
                self._gateway.expire_from = now + AFTER_SLEEP if self._gateway.settings.has_channels else now
                self._schedule.sometime(self._schedule.timed(), Rank.FIRST)
                log.info("The machine slept, or its clock jumped, by %d seconds.", jump)

    def _keep_time(self) -> None:
        while not self._stop.wait(TICK):
            self._notice_jump()
            if 0 < self._schedule.held_up(TICK) < MOST_WORKERS:
                # A huge engagement must not make the others wait.
                relief = {"backlog": True, "wait": False}
                threading.Thread(target=self._work, kwargs=relief, name="reconcile-relief", daemon=True).start()
            try:
                with self._heartbeat.beat():
                    self._each_tick()
                    self._saved.write()
            except Exception:
                log.exception("Could not check the settings file, or save the board's summaries.")

    def _keep_listening(self) -> None:
        # Setting a watch on every folder would hold up the board. The scan that follows finds what came meanwhile.
        self._scanned.wait()
        pause, backoff, links_due = 0.0, 0.5, 0.0
        while not self._stop.wait(pause):
            settings, pause = self._gateway.settings, 1.0
            if self._events and not (settings.file_events and self._events.working(settings.engagements)):
                self._events.stop()
                self._events = None
                self._scan_now.set()
                pause = backoff = min(backoff * 2, 600)
            elif self._events is None and settings.file_events and settings.engagements.is_dir():
                try:
                    self._events = FileEvents(settings.engagements, self._touched)
                    self._live_summaries.alert("events", None)
                    # For what changed while nothing was listening.
                    self._scan_now.set()
                except OSError as error:
                    text = f"File events are off ({error.strerror}), so changes are found by scanning, a little later."
                    if self._live_summaries.alert("events", text):
                        log.warning(text)
                    pause = backoff = min(backoff * 8, 600)
            elif self._events:
                backoff = max(backoff * 0.98, 0.5)
            if self._events and time.monotonic() >= links_due:
                links_due = time.monotonic() + self._follow_links(self._events)
        if self._events:
            self._events.stop()

    def _follow_links(self, events: FileEvents) -> float:
        """Returns the seconds for which to leave them alone."""
        try:
            events.follow_links()
        except OSError as error:
            text = f"A linked folder raises no file events ({error.strerror}), so its changes are found a little later."
            if self._live_summaries.alert("linked", text):
                log.warning(text)
            return 60
        self._live_summaries.alert("linked", None)
        return 0

    def _touched(self, slug: str, path: str) -> None:
        if (call := call_at(path)) is None:
            self._schedule.soon(slug, CHANGING_PACE.total_seconds() if slug in self._changing else self._gateway.settle)
            if path == self._gateway.settings.layout.new_file and self._schedule.is_idle():
                read_ahead(self._gateway.settings, slug)
        elif call:
            # Its files are written whole and under the lock, so there is nothing to wait for.
            self._schedule.soon(unit_of(slug, call))
