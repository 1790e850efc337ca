"""A round that 200 people must all approve, beside one of 20."""

import json
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime

from e2e.bench.clients import now
from e2e.bench.figures import against
from e2e.bench.fleet import GATE, Fleet
from e2e.bench.programs import numbers
from e2e.support.harness import PATIENCE, until
from gateway.core.gate.missing_events import about
from gateway.core.record.events import Vote
from gateway.services.context import Gateway
from gateway.services.recording import commit
from gateway.store.files import lock_folder
from gateway.store.state.ledger import Ledger

FEW, MANY, PACE = 20, 200, 0.2


def people(count):
    """Sample people, each with a number of their own in a range that is kept for fiction."""
    areas = (201, 203, 205, 206, 207, 208, 209, 210, 212, 213, 214, 215, 216, 217, 218, 219, 224, 225, 228, 229)
    numbers = (f"+1{area}55501{line:02}" for area in areas for line in range(100))
    return {f"p{n}": {"name": f"Sample Person {n}", "sms": next(numbers)} for n in range(count)}


def configure(fleet, more_people=None, first_policies=()):
    """The fleet's own settings, with more people and with policies ahead of its own."""
    lines = "".join(f"  {name}: {json.dumps(person)}\n" for name, person in (more_people or {}).items())
    rules = "".join(f"  - {json.dumps(policy)}\n" for policy in first_policies)
    text = (fleet.root / "hitl.yaml").read_text()
    fleet.world.configure(text.replace("people:\n", f"people:\n{lines}").replace("policies:\n", f"policies:\n{rules}"))


def sign(fleet, slug, events):
    """Add events to the open round, as the gateway would one by one."""
    gateway = Gateway(fleet.world.gateway.settings)
    with gateway.locked(slug) as snapshot:
        state = snapshot.state(GATE)
        commit(gateway, snapshot, state, [about(state.open_round, event) for event in events])


def wait_for_rest(fleet):
    """Until nothing is left to send or to follow up."""
    until(lambda: not Ledger(fleet.world.gateway.database).busy_channels(), "the last delivery report")


def wait_for_board(fleet, slug, words):
    """And for the end of the reconcile that put them there."""
    until(lambda: words in fleet.operator.get(f"/?q={slug}"), "the board")
    with lock_folder(fleet.path(slug, ""), timeout=PATIENCE):
        time.sleep(PACE)


def _fleet(root, count, samples):
    fleet, crowd = Fleet(root), people(count)
    timing = {"remind_after": "4h", "expire_after": "7d"}
    configure(fleet, crowd, [{"match": {"engagement": "all-*"}, "approvers": [*crowd], "quorum": "all", **timing}])
    for number in range(samples):
        fleet.add_engagement(f"all-{number}")
    fleet.crowd = crowd
    return fleet


def _one_round(fleet, slug, times):
    def timed(what, seconds):
        times[what].append(seconds)
        time.sleep(PACE)

    saved = fleet.halt(slug) + 0.1
    arrivals = [fleet.provider.next_text()[0] for _ in fleet.crowd]
    times["saved → first SMS, after the settle time"].append(arrivals[0] - saved)
    times["saved → last SMS, after the settle time"].append(arrivals[-1] - saved)
    wait_for_rest(fleet)
    first, *others, last = fleet.crowd
    for person, which in ((first, "first"), (last, "last")):
        if person == last:
            said = {"channel": "sms", "decision": "approve", "at": datetime.now(UTC), "comment": "A sample comment."}
            sign(fleet, slug, [Vote(person=name, name=fleet.crowd[name]["name"], **said) for name in others])
            wait_for_board(fleet, slug, f"{len(others) + 1} of {len(fleet.crowd)} approvals")
        number = fleet.crowd[person]["sms"]
        link = fleet.provider.sent_to(number)[-1].link
        form = fleet.reviewer.fill(link)
        timed(f"review page, before the {which} answer", fleet.reviewer.took)
        fleet.operator.get(f"/e/{slug}/g/{GATE}")
        timed(f"the gate on the board, before the {which} answer", fleet.operator.took)
        count, started = len(fleet.provider.messages), now()
        times[f"the {which} decision POST"].append(fleet.reviewer.post(link, form))
        timed(f"the {which} answer → its receipt", fleet.provider.arrival_of(count) - started)
    assert fleet.record(slug, GATE)["status"] == "approved"
    times["work of `hitl check`"] += numbers("cold_check", fleet.root, slug, "time")


def measure(scratch, size):
    samples, at = min(1 + size.batches, 3), f"`quorum: all` of {MANY}:"
    with ExitStack() as stack:
        few, many = (stack.enter_context(_fleet(scratch / f"quorum-{n}", n, samples)) for n in (FEW, MANY))
        times = {fleet: defaultdict(list) for fleet in (few, many)}
        for fleet in times:
            fleet.serve()
            fleet.wait_for_scan()
        for number in range(samples):
            for fleet, own in times.items():
                _one_round(fleet, f"all-{number}", own)
        for what in times[many]:
            yield against(f"{at} {what}", times[many][what], f"of {FEW}", times[few][what], 10)
