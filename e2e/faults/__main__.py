"""The long runs. Each prints its figures, or stops at the first broken promise and keeps its folder."""

import argparse
import shutil
import tempfile
from collections import Counter

from e2e.faults.every_step import WORK, kill_at_every_step
from e2e.faults.lost_updates import STYLES
from e2e.faults.random_kills import kill_at_random
from e2e.faults.stopping import stop_with_open_streams
from e2e.faults.writer import write_beside_the_gateway

KILLS_PER_PROJECT = 25


def run(trial, *args):
    folder = tempfile.TemporaryDirectory(prefix="hitl-faults-")
    try:
        result = trial(folder.name, *args)
    except BaseException:
        print("The project is kept in", shutil.copytree(folder.name, f"{folder.name}-kept"))
        raise
    folder.cleanup()
    return result


def show(title, figures):
    print(f"{title}:", ", ".join(f"{name} {value:,}" for name, value in figures.items()), flush=True)


def steps(times=1):
    for work in WORK * times:
        kills = run(kill_at_every_step, work)
        show(f"{work.__name__.replace('_', ' ')}, {kills.total()} steps", kills)


def kills(count=1000):
    total = Counter()
    for done in range(0, count, KILLS_PER_PROJECT):
        total.update(run(kill_at_random, min(KILLS_PER_PROJECT, count - done), done))
        show("at random", total)


def writer(count=4000):
    for style in STYLES:
        show(f"writer, {style}", run(write_beside_the_gateway, style, count))


def stop(count=500):
    show("SIGTERM", {"streams": count, "seconds": round(run(stop_with_open_streams, count), 2)})


RUNS = {one.__name__: one for one in (steps, kills, writer, stop)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/faults", description=__doc__)
    parser.add_argument("run", nargs="?", choices=RUNS, help="default: all of them")
    parser.add_argument("count", nargs="?", type=int, help="how many passes, kills, saves or streams")
    args = parser.parse_args()
    for name in [args.run] if args.run else RUNS:
        RUNS[name](*([args.count] if args.count else []))
