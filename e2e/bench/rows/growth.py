"""Many rounds at one gate, and many large artifacts, each beside the usual few."""

import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp

from e2e.bench.figures import against, megabytes
from e2e.bench.fleet import PACE, Fleet
from e2e.bench.programs import numbers
from e2e.support.harness import until


def measure(scratch, rounds):
    yield from _grown(scratch, f"{rounds} rounds", f"at {rounds // 10}", 10, (rounds, {}), (rounds // 10, {}))
    ten_times = {"files": 30, "size": 40_960}
    yield from _grown(scratch, "30 artifacts of 40 KB", "3 of 4 KB", 100, (5, ten_times), (5, {}))


def _grown(scratch, name, beside, factor, *cases):
    """Nine rounds around the given number. Each revises every artifact, and ends in a request for changes."""
    times = defaultdict(list)
    with ExitStack() as stack:
        fleets = {stack.enter_context(_with_history(scratch, max(0, n - 5), **files)): n for n, files in cases}
        for fleet in fleets:
            fleet.serve()
            fleet.wait_for_scan()
        for version in range(9):
            for fleet in fleets:
                fleet.revise("acme", f"{version}b")
                saved = fleet.halt("acme")
                texted, link = fleet.provider.next_text()
                times[fleet, "saved → SMS, after the settle time"].append(texted - saved - 0.1)
                time.sleep(PACE)
                form = fleet.reviewer.fill(link, "request_changes")
                times[fleet, "review page"].append(fleet.reviewer.took)
                times[fleet, "decision POST"].append(fleet.reviewer.post(link, form))
                entry = f"round: {form['round']}\n    digest: {form['digest']}"
                until(lambda: entry in fleet.path("acme").read_text(), "the manifest's entry")  # noqa: B023
                times[fleet, "work of `hitl check`"] += numbers("cold_check", fleet.root, "acme", "time")
        big, usual = fleets
        for what in dict.fromkeys(what for _, what in times):
            yield against(f"{name}: {what}", times[big, what], beside, times[usual, what], factor)
        peaks = [numbers("cold_check", fleet.root, "acme", "memory") for fleet in fleets]
        yield against(f"{name}: peak memory of that work", peaks[0], beside, peaks[1], factor, unit=megabytes)
        resident = [[fleet.usage.memory_info().rss] for fleet in fleets]
        yield against(f"{name}: server's memory", resident[0], beside, resident[1], factor, unit=megabytes)


def _with_history(scratch, rounds, **files):
    fleet = Fleet(Path(mkdtemp(dir=scratch)), **files)
    fleet.add_engagement("acme")
    for version in range(rounds):
        fleet.revise("acme", version)
        fleet.halt("acme")
        fleet.world.sync("acme")
        fleet.world.answer(decision="request_changes", comment="Please shorten the second step (a sample).")
    return fleet
