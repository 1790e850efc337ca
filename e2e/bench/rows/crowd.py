"""Many people, policies, fields, comments, questions, waiting requests and past messages, each beside the usual few."""

import json
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime

from e2e.bench.clients import now
from e2e.bench.figures import against
from e2e.bench.fleet import GATE, Fleet
from e2e.bench.rows.quorum import configure, people, sign, wait_for_board, wait_for_rest
from e2e.support.harness import until
from gateway.cli.options import source
from gateway.core.record.events import Note, Question, Reply, Vote
from gateway.services.access.links import issue, url_of
from gateway.services.context import Gateway
from gateway.services.delivery import DeliveryService
from gateway.services.monitoring.live_summaries import LiveSummaries
from tests.support.past_messages import add_past_messages

USUAL, PEOPLE, POLICIES, PACE = 20, 2000, 200, 0.05
_TEXT = "Does the second step include the move of the stock? This is a sample."


def _policies(count):
    return [
        {"match": {"engagement": f"client-{n}-*", "gate": "*-signoff"}, "approvers": ["p0", "p1"]} for n in range(count)
    ]


def _fleet(root, *, people_count=USUAL, policies=USUAL, past=0, samples):
    fleet = Fleet(root)
    own = [
        {"match": {"engagement": "talk-*"}, "approvers": [f"p{n}" for n in range(10)], "quorum": "all"},
        {"match": {"engagement": "few-*"}, "approvers": ["few"]},
        {"match": {"engagement": "many-*"}, "approvers": ["many"]},
    ]
    with_inboxes = {name: {"name": "Sample Reader"} for name in ("few", "many")}
    configure(fleet, people(people_count) | with_inboxes, [*_policies(policies - len(own) - 1), *own])
    if past:
        add_past_messages(fleet.world.gateway, past, datetime.now(UTC))
    for number in range(samples):
        fleet.add_engagement(f"plain-{number}")
    return fleet


def _reloads(fleets, samples):
    """What a running gateway does when the settings are saved, in this process."""
    times, services = defaultdict(list), {}
    for fleet in fleets:
        services[fleet] = DeliveryService(fleet.world.gateway, LiveSummaries(Gateway(fleet.world.gateway.settings)))
    for _ in range(samples):
        for fleet, service in services.items():
            started = now()
            service.configure(source(None, fleet.root, serving=True).load())
            times[fleet].append(now() - started)
    return times


def _one_answer(fleet, slug, times, **typed):
    saved = fleet.halt(slug)
    texted, link = fleet.provider.next_text()
    times["saved → SMS, after the settle time"].append(texted - saved - 0.1)
    time.sleep(3 * PACE)
    form = fleet.reviewer.fill(link) | typed
    times["review page"].append(fleet.reviewer.took)
    fleet.operator.get("/")
    times["board"].append(fleet.operator.took)
    count, started = len(fleet.provider.messages), now()
    times["decision POST"].append(fleet.reviewer.post(link, form))
    times["answer → its receipt"].append(fleet.provider.arrival_of(count) - started)
    time.sleep(PACE)


def _fields(fleet, samples):
    times = {count: defaultdict(list) for count in (10, 100)}
    for number in range(samples):
        for count, own in times.items():
            fields = [{"id": f"f{n}", "type": "number", "min": 0, "required": True} for n in range(count)]
            fleet.add_engagement(slug := f"form-{count}-{number}")
            fleet.edit(slug, "    title:", f"    fields: {json.dumps(fields)}\n    title:")
            _one_answer(fleet, slug, own, **{f"field.f{n}": n for n in range(count)})
    for what in ("saved → SMS, after the settle time", "review page", "decision POST"):
        yield against(f"100 fields: {what}", times[100][what], "10 fields", times[10][what], 10)


def _talk(count):
    """`count` questions with their replies, and as many comments on files, from nine of the ten approvers."""
    who = [{"person": f"p{n}", "name": f"Sample Person {n}", "channel": "sms"} for n in range(1, 10)]
    for number in range(count):
        yield Question(id=f"q{number + 1}", stage=0, text=_TEXT, **who[number % 9])
        yield Reply(question=f"q{number + 1}", text=_TEXT)
    notes = [Note(artifact="assets/part-0.md", comment=_TEXT)] * count
    for number, one in enumerate(who):
        yield Vote(decision="approve", at=datetime.now(UTC), notes=tuple(notes[number::9]), **one)


def _conversations(fleet, samples):
    times, links = defaultdict(list), {}
    for count in (18, 180):
        fleet.add_engagement(slug := f"talk-{count}")
        fleet.halt(slug)
        for _ in range(10):
            fleet.provider.next_text()
        links[count] = fleet.provider.sent_to(people(1)["p0"]["sms"])[-1].link
        sign(fleet, slug, [*_talk(count)])
        wait_for_board(fleet, slug, "9 of 10 approvals")
    wait_for_rest(fleet)
    for number in range(samples):
        for count, link in links.items():
            form = fleet.reviewer.fill(link, "question") | {"comment": f"Sample question {number}?"}
            times[count, "review page"].append(fleet.reviewer.took)
            fleet.operator.get(f"/e/talk-{count}/g/{GATE}")
            times[count, "the gate on the board"].append(fleet.operator.took)
            times[count, "asking another"].append(fleet.reviewer.post(link, form))
            time.sleep(4 * PACE)
    for what in dict.fromkeys(what for _, what in times):
        yield against(f"180 questions, replies and comments: {what}", times[180, what], "18", times[18, what], 10)


def _inboxes(fleet, samples):
    gateway, times, links = fleet.world.gateway, defaultdict(list), {}
    fleet.world.time = datetime.now(UTC)
    for name, count in (("few", 25), ("many", 250)):
        links[count] = url_of(gateway, issue(gateway, "inbox", name))
        for number in range(count):
            fleet.add_engagement(f"{name}-{number}")
            fleet.halt(f"{name}-{number}")
    until(lambda: fleet.output.count("/r/") >= sum(links), "the requests on the console")
    wait_for_rest(fleet)
    for _ in range(samples):
        for count, link in links.items():
            fleet.reviewer.get(link)
            times[count].append(fleet.reviewer.took)
    yield against("An inbox of 250 requests: its first page", times[250], "of 25", times[25], 1.5)


def measure(scratch, size):
    samples, past = 3 + 2 * size.batches, 10 * size.engagements
    cases = {
        "usual": {},
        f"{PEOPLE:,} people": {"people_count": PEOPLE},
        f"{POLICIES} policies": {"policies": POLICIES},
        f"{past:,} past messages": {"past": past},
    }
    with ExitStack() as stack:
        fleets = {
            name: stack.enter_context(_fleet(scratch / f"crowd-{number}", samples=samples, **grown))
            for number, (name, grown) in enumerate(cases.items())
        }
        (_, usual), *grown = fleets.items()
        loads = _reloads([*fleets.values()][:3], 3)
        for (name, fleet), growth in zip(grown, (PEOPLE / USUAL, POLICIES / USUAL), strict=False):
            yield against(f"{name}: reloading the settings", loads[fleet], str(USUAL), loads[usual], growth)
        times = {fleet: defaultdict(list) for fleet in fleets.values()}
        for fleet in times:
            fleet.serve()
            fleet.wait_for_scan()
        for number in range(samples):
            for fleet, own in times.items():
                _one_answer(fleet, f"plain-{number}", own)
        for (name, fleet), beside in zip(grown, (str(USUAL), str(USUAL), "none"), strict=True):
            for what, own in times[fleet].items():
                yield against(f"{name}: {what}", own, beside, times[usual][what], 1.5)
            fleet.stop()
        yield from _fields(usual, 3)
        yield from _conversations(usual, 3)
        yield from _inboxes(usual, samples)
