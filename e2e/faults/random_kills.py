"""SIGKILL at random moments while orchestrators and reviewers keep working."""

import itertools
import random
import signal
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from e2e.faults.rig import PHONES, RECORD, rig_in
from e2e.support.harness import until

AT_ONCE = 6


def kill_at_random(folder, kills, seed=0):
    rng, tally = random.Random(seed), Counter()
    with rig_in(folder, approvers=tuple(PHONES)) as rig, ThreadPoolExecutor(AT_ONCE) as pool:
        load = _Load(rig, seed)
        working = [pool.submit(load.work) for _ in range(AT_ONCE)]
        try:
            for _ in range(kills):
                rig.launch()
                _wait_a_while(rig, rng, load.up)
                assert rig.running, "the server ended by itself"
                rig.stop(signal.SIGKILL)
                load.up.clear()
                tally["kills"] += 1
                tally["kills in the middle of a file write"] += bool(set(rig.temp_files()) - load.temps)
                load.temps = set(rig.temp_files())
                rig.assert_unlocked(slugs := list(load.under_way))
                for slug in slugs:
                    rig.assert_sound(slug)
                for future in filter(lambda future: future.done(), working):
                    future.result()
            rig.start()
        finally:
            load.ending = True
        # Each reviewer answers only through their own text, so one lost in silence ends the run here.
        for future in working:
            future.result()
        for slug in load.finished:
            rig.assert_sound(slug)
        until(lambda: not rig.temp_files(), "temp files to be swept")
        assert "Traceback" not in rig.log
        tally["acknowledged answers"] = sum(map(len, rig.acknowledged.values()))
        tally["texts"], tally["doubled texts"] = len(rig.twilio.messages), rig.doubled()
        tally["texts given up and reported"] = len(load.given_up)
    return tally


def _wait_a_while(rig, rng, up):
    """Counted in work done, so that the load moves on however slow the machine is. One in ten ends during the start."""
    if rng.random() < 0.1:
        return time.sleep(rng.random() * 0.3)
    until(lambda: not rig.running or rig.answers(), "the server to start")
    up.set()
    enough, deadline = rig.do("steps_done") + rng.randrange(100), time.monotonic() + 1
    while rig.do("steps_done") < enough and time.monotonic() < deadline:
        time.sleep(0.01)
    return time.sleep(rng.random() * 0.01)


class _Load:
    def __init__(self, rig, seed):
        self.rig, self.seed, self.ending = rig, seed, False
        self.under_way, self.temps, self.finished, self.given_up = set(), set(), [], []
        self.up = threading.Event()
        self._numbers = itertools.count()

    def work(self):
        while not self.ending:
            slug = self.rig.ask(f"n{next(self._numbers)}")
            self.under_way.add(slug)
            rng = random.Random(f"{self.seed} {slug}")
            for number in itertools.count(1):
                if self._round(slug, number, rng) != "changes_requested":
                    break
                self.rig.write(slug, "saving", f"Revision {number}.\n")
                self.rig.path(slug, "saving").rename(self.rig.path(slug, "assets/plan.md"))
            self.under_way.remove(slug)
            self.finished.append(slug)

    def _until(self, condition, what):
        """A server that keeps being killed may not get round to it, so patience runs out only after the last kill."""
        while not self.ending:
            with suppress(FileNotFoundError, httpx.TransportError):
                if self.up.wait(1) and (value := condition()):
                    return value
            time.sleep(0.05)
        return until(condition, what)

    def _link(self, slug, person, number):
        """From the person's text, or from the gateway where it has owned up to not getting one out."""
        given_up = f"round = {number} AND person = '{person}' AND state = 'unknown' AND due IS NULL"
        nth = number - sum(one[:2] == (slug, person) for one in list(self.given_up))
        looks = itertools.count(1)

        def found():
            if link := self.rig.texted(slug, person, nth):
                return link
            with suppress(sqlite3.OperationalError):
                if next(looks) % 10 == 0 and (token := self.rig.in_ledger(slug, given_up)):
                    self.given_up.append((slug, person, number))
                    return f"/r/{token}"
            return None

        return self._until(found, f"link {number} of {slug} to reach {person}")

    def _round(self, slug, number, rng):
        rig = self.rig
        links = {person: self._link(slug, person, number) for person in PHONES}
        last, status = rng.choice(
            [("approve", "approved")] * 2 + [("reject", "rejected"), ("request_changes", "changes_requested")]
        )
        for person, decision in zip(rng.sample(list(PHONES), 2), ("approve", last), strict=True):
            response = self._until(lambda p=person, d=decision: rig.answer(slug, p, d, link=links[p]), "an answer")
            assert response.status_code == 303, f"{slug}: {response.status_code}"
        self._until(lambda: rig.entry(slug) == status, f"the entry of {slug}")
        if rng.random() < 0.3:
            rig.save(slug)
            self._until(lambda: rig.entry(slug) == status, f"the entry of {slug} to be repaired")
        if rng.random() < 0.3:
            rig.path(slug, RECORD).unlink()
            self._until(lambda: rig.record(slug)["status"] == status, f"the record of {slug} to be restored")
        return status
