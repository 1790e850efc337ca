"""Counts the updates that a lock-free writer loses while the gateway edits the same file as fast as it can.

python -m e2e.faults.lost_updates [rounds]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from gateway.store.files import replace_if_unchanged

STYLES = ("in-place", "rename")


@dataclass(frozen=True)
class Count:
    lost: int
    lost_without_a_copy: int
    gateway_writes: int
    gateway_refusals: int


def count_lost_updates(folder, style, rounds):
    path, keep = folder / "counters", folder / "kept"
    path.write_bytes(b"0 0\n")
    command = [sys.executable, "-m", "e2e.faults.lost_updates", "write", str(path), style, str(rounds)]
    writes = refusals = 0
    with (
        tempfile.TemporaryFile() as report,
        subprocess.Popen(command, stdout=report, cwd=Path(__file__).parents[2]) as writer,
    ):
        while writer.poll() is None:
            seen = path.read_bytes()
            if not seen.endswith(b"\n"):
                continue
            theirs, ours = map(int, seen.split())
            if replace_if_unchanged(path, seen, b"%d %d\n" % (theirs, ours + 1), keep=keep):
                writes += 1
            else:
                refusals += 1
        assert writer.returncode == 0
        report.seek(0)
        lost = report.read().split()
    if int(path.read_bytes().split()[0]) != rounds:
        lost.append(b"%d" % rounds)
    copies = {copy.read_bytes().split()[0] for copy in keep.glob("*")}
    return Count(len(lost), len(set(lost) - copies), writes, refusals)


def write(path, style, rounds):
    """Reads, changes and saves, as an agent does. Prints each of its updates that its next read doesn't show."""
    rng = random.Random(0)
    for number in range(1, rounds + 1):
        mine, others = map(int, path.read_bytes().split())
        if mine != number - 1:
            print(number - 1)
        target = path if style == "in-place" else path.with_name("saving")
        target.write_bytes(b"%d %d\n" % (number, others))
        if target != path:
            os.replace(target, path)
        # Without gaps about as long as a durable write, the gateway would never get in and nothing would be tested.
        time.sleep(rng.random() * 0.003)


if __name__ == "__main__":
    if sys.argv[1:2] == ["write"]:
        write(Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
    else:
        for style in STYLES:
            with tempfile.TemporaryDirectory() as scratch:
                print(style, count_lost_updates(Path(scratch), style, int(sys.argv[1]) if sys.argv[1:] else 5000))
