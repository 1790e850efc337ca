"""The last gate of a long chain beside that of a short one, and the entry's write into a large manifest."""

import gc
import sys
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import yaml

from e2e.bench.clients import now
from e2e.bench.figures import against, megabytes
from e2e.bench.fleet import Fleet
from e2e.bench.programs import run
from e2e.support.harness import until
from gateway.services.context import Serving
from gateway.services.reconcile import reconcile
from tests.support.chain_kit import add_chain, bytes_on_record
from tests.support.world import World

SLUG, SETTLE = "acme", 0.1
_STEP = """\
  step-{0}:
    status: complete
    summary: A sample step, which was done.
    validation_score: 0.9
"""
_LAST = """\
  design:
    status: awaiting_approval
    gate: design-signoff
    artifacts: [assets/plan.md]
hitl_approvals: {}
"""


def chained_gates(scratch, size):
    most = 300 if size.batches > 1 else 100
    times = defaultdict(list)
    with ExitStack() as stack:
        fleets = {stack.enter_context(Fleet(scratch / f"chain-{count}")): count for count in (most, most // 10)}
        for fleet, count in fleets.items():
            add_chain(fleet.world, count, SLUG, last="running")
            fleet.serve()
            fleet.wait_for_scan()
        for attempt in range(1, 6):
            for fleet, count in fleets.items():
                _one_round(fleet, count, attempt, times)
                if attempt == 1:
                    times[fleet, "bytes"].append(bytes_on_record(fleet.world, SLUG))
    (long, short), name, beside = fleets, f"{most} chained gates", f"at {most // 10}"
    for what in ("saved → SMS, after the settle time", "decision POST", "`hitl check`, whole process"):
        yield against(f"{name}: {what}", times[long, what], beside, times[short, what], 10)
    yield against(f"{name}: all of `hitl/`", times[long, "bytes"], beside, times[short, "bytes"], 12, unit=megabytes)


def _one_round(fleet, count, attempt, times):
    """The last gate asks about new bytes, and is approved."""
    fleet.write(SLUG, f"work/{count}.md", f"# Step {count}\n\nSample result {attempt}.\n")
    text = fleet.path(SLUG).read_text().replace("status: running", "status: awaiting_approval")
    saved = now()
    fleet.path(SLUG).write_text(text.replace(f"attempt: {count}-{attempt - 1}\n", f"attempt: {count}-{attempt}\n"))
    texted, link = fleet.provider.next_text()
    times[fleet, "saved → SMS, after the settle time"].append(texted - saved - SETTLE)
    fleet.wait_for_idle()
    form = fleet.reviewer.fill(link)
    times[fleet, "decision POST"].append(fleet.reviewer.post(link, form))
    entry = f"status: approved\n    round: {form['round']}\n    digest: {form['digest']}"
    until(lambda: entry in fleet.path(SLUG).read_text(), "the manifest's entry")
    fleet.wait_for_idle()
    hitl = Path(sys.executable).with_name("hitl")
    times[fleet, "`hitl check`, whole process"].append(run(hitl, "check", SLUG, cwd=fleet.root)[0])


def large_manifest(scratch):
    """A whole pass of the gateway, which finds an approval on record and writes its entry.

    It has one size only: the loader takes less time for each byte of a smaller file, so the ratio would be another.
    """
    steps = "".join(map(_STEP.format, range(30_000)))
    text, times = f"phases:\n{steps}{_LAST}", {}
    world = World(scratch / "large-manifest")
    with closing(world.gateway.database):
        world.add(SLUG, text)
        reconcile(world.gateway, SLUG)
        world.gateway.mode = Serving(schedule=lambda scope: None)
        assert world.answer().recorded
        for case in ("that was saved just before", "that was read before"):
            world.write(SLUG, "manifest.yaml", f"# A sample engagement.\n{text}")
            started = now()
            reconcile(world.gateway, SLUG)
            times[case] = now() - started
            assert "    status: approved\n" in world.path(SLUG).read_text()
    gc.freeze()  # Or the loader would pay for collecting what the gateway keeps.
    started = now()
    yaml.load(text, yaml.CSafeLoader)
    bare, what = now() - started, f"The entry's write into a {len(text) / 1e6:.1f} MB manifest"
    gc.unfreeze()
    for case, took in times.items():
        yield against(f"{what} {case}", [took], "one parse by PyYAML's C loader", [bare], 3)
