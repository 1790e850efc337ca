"""Orchestrators that take no lock, and save a stale copy of the manifest just as the gateway repairs it."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from e2e.faults.rig import MANIFEST, rig_in
from e2e.support.harness import until
from gateway.core.gate.settling import Delays

WRITERS = 8

SETTLE = Delays().quiet.total_seconds()


def write_beside_the_gateway(folder, style, saves):
    with rig_in(folder) as rig, ThreadPoolExecutor(WRITERS) as pool:
        slugs = [rig.ask(f"n{number}") for number in range(WRITERS)]
        rig.start()
        links = {slug: rig.link(slug) for slug in slugs}
        writing = [pool.submit(_write, rig, slug, style, saves // WRITERS) for slug in slugs]
        for slug in slugs:
            assert rig.answer(slug, link=links[slug]).status_code == 303
        tally = Counter()
        for future in writing:
            tally.update(future.result())
        for slug in slugs:
            until(lambda slug=slug: rig.entry(slug) == "approved", "the decision to reach the manifest")
            rig.assert_sound(slug)
            assert rig.events(slug) == ["opened", "vote"] and len(rig.texts(slug)) == 1
    return tally


def _write(rig, slug, style, saves):
    rng, pause, tally = random.Random(slug), SETTLE, Counter({"lost": 0, "lost without a copy": 0})
    for number in range(saves):
        text = f"saves: {number}\n" + MANIFEST.replace("Acme Corp", f"Client-{slug}")
        if style == "in-place":
            rig.write(slug, "manifest.yaml", text)
        else:
            rig.save(slug, text)
        time.sleep(pause + rng.random() * 0.004)
        found = rig.path(slug).read_text()
        repaired = "status: approved" in found
        # Homes in on the moment of the gateway's write: too late half of the time, and too early the other half.
        pause = min(max(pause + (-0.002 if repaired else 0.002), SETTLE / 2), SETTLE * 2)
        tally.update({"saves": 1, "repairs between saves": repaired})
        if not found.startswith(f"saves: {number}\n"):
            copies = [path.read_text() for path in rig.path(slug, "hitl/displaced").glob("displaced-*")]
            tally.update({"lost": 1, "lost without a copy": text not in copies})
    tally["displaced for a moment"] = len(list(rig.path(slug, "hitl/displaced").glob("displaced-*")))
    return tally
