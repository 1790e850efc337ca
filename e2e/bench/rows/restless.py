"""An artifact of 5 MB that is appended to every 0.3 s."""

import hashlib
import time

from e2e.bench.clients import now
from e2e.bench.figures import Figure, within
from e2e.bench.fleet import GATE, Fleet
from e2e.support.harness import until

FILE, SIZE, EVERY = "assets/run.log", 5_000_000, 0.3
_MANIFEST = f"phases:\n  design: {{status: awaiting_approval, gate: {GATE}, artifacts: [{FILE}]}}\n"
_LINE = b"A line of a sample log, which an agent goes on writing after it has halted.\n"


def halt(fleet, slug):
    """The link of the first round."""
    fleet.add_files(slug, {FILE: _LINE * (SIZE // len(_LINE)), "manifest.yaml": _MANIFEST})
    return fleet.link(slug=slug)


def append(fleet, slugs, seconds):
    """When the last line was written."""
    end = now() + seconds
    while now() < end:
        time.sleep(EVERY)
        for slug in slugs:
            with fleet.path(slug, FILE).open("ab") as file:
                file.write(_LINE)
    return now()


def measure(scratch, seconds):
    """Two such engagements, since a rejection ends the rounds of the one that gets it."""
    with Fleet(scratch / "restless") as fleet:
        fleet.serve()
        fleet.wait_for_scan()
        slugs = ("left-alone", "rejected")
        left, link = (halt(fleet, slug) for slug in slugs)
        form = fleet.reviewer.fill(link, "reject")
        append(fleet, slugs, seconds / 2)
        said = ["still changing" in page.lower() for page in (fleet.reviewer.get(left), fleet.operator.get("/"))]
        fleet.reviewer.post(link, form)
        ended = append(fleet, slugs, seconds / 2)
        stands = fleet.record("rejected")["status"] == "rejected"
        rounds = fleet.record("left-alone")["round"]
        copies = sum(path.stat().st_size for path in fleet.path("left-alone", "hitl/objects").iterdir())
        last = hashlib.sha256(fleet.path("left-alone", FILE).read_bytes()).hexdigest()
        until(lambda: last in fleet.path("left-alone", f"hitl/{GATE}.yaml").read_text(), "the last version's round")
        rested = now() - ended
    at = f"5 MB appended to for {seconds} s:"
    yield Figure(f"{at} rounds", str(rounds), f"copies of {copies / SIZE:.1f}× the file", "≤ 5", rounds <= 5)
    for what, met in (("the page and the board say so", all(said)), ("a rejection counts, and stands", stands)):
        yield Figure(f"{at} {what}", "yes" if met else "no", "", "yes", met)
    yield within(f"{at} at rest → the last version's round", rested, 10, "s")
