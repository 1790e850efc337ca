"""Who would be asked, and by which way."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from gateway.core.audience.seats import not_covered, seats
from gateway.core.audience.unasked import unasked_in
from gateway.core.delivery.pacing import quiet_until
from gateway.core.policy import can_be_met
from gateway.core.settings import Settings
from gateway.core.settings.authority import policy_in_words
from gateway.core.settings.people import CONSOLE
from gateway.errors import NotFound
from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.services.doctor.finding import Finding
from gateway.services.reading.sources import key_meant, read
from gateway.text import listing


def check_approvers(settings: Settings) -> Iterator[Finding]:
    yield from (Finding("people", "failed", str(problem)) for problem in settings.unknown_names)
    # No pattern but one that matches everything matches this name.
    if can_be_met(settings.policy_for("\0", "\0").stages):
        return
    cure = "Give someone `operator: true`, or add a policy with `approvers` and no `match`."
    if any(person.bounded for person in settings.people.values()):
        said = "Nobody may approve in an engagement that is outside the `engagements` of its approvers."
        yield Finding("policies", "warning", f"{said} Keep one operator without `engagements`.")
    elif any(can_be_met(rule.policy.stages) for rule in settings.rules):
        yield Finding("policies", "warning", f"Nobody may approve a gate that no policy matches. {cure}")
    else:
        yield Finding("policies", "failed", f"Nobody may approve, so every gate would be blocked. {cure}")


def ways_to(board: ConfiguredChannels, person_id: str, now: datetime) -> str:
    person = board.settings.people[person_id]
    ways = [
        "the console" if route.name == CONSOLE else f"{route.name} {route.shown}{'' if route.private else ' (shared)'}"
        for route in board.routes(person_id)
    ]
    notes = [", then ".join(ways) or "no channel at all"]
    if person.bounded:
        notes.append(f"only in {listing(person.engagements)}" if person.engagements else "in no engagement")
    if person.is_away(now):
        instead = f", with {board.settings.name_of(person.delegate)} as delegate" if person.delegate else ""
        notes.append(f"away until {person.away_until}{instead}")
    if until := quiet_until(person, now):
        notes.append(f"in quiet hours until {until.astimezone(person.timezone):%H:%M %Z}")
    return "; ".join(notes)


def who_is_asked(board: ConfiguredChannels, slug: str, gate: str, now: datetime) -> Iterator[Finding]:
    settings, topic = board.settings, f"gate {slug}/{gate}"
    state = None
    try:
        key = key_meant(settings, slug, gate)
        state = read(settings, slug, key).known_state(key.name)
    except NotFound as error:
        yield Finding(topic, "warning", f"{error} This is what would apply to a gate of that name.")
    policy = state.policy if state else settings.policy_for(slug, gate)
    rule = settings.rule_for(slug, gate, call=state.request.call if state else None)
    origin = f"The policy at line {rule.line} applies" if rule else "No policy matches, so the operators approve"
    if policy.internal and settings.diverts(rule, gate):
        origin += ", with the operators in its approvers' place"
    if state and state.halt and state.blocked:
        yield Finding(topic, "failed", f"Nobody is asked while it is blocked. {state.blocked[0]}")
    elif not can_be_met(policy.stages):
        yield Finding(topic, "failed", f"{origin}, and too few people may. Add `approvers` to a policy.")
        return
    yield Finding(topic, "ok", f"{origin}: {policy_in_words(policy, settings)}.")
    if state and state.open_round:
        yield from (Finding(topic, "warning", text) for text in unasked_in(state.open_round, settings, now))
        places = seats(state.open_round, settings, now).values()
        lead, people = "Is asked now", not_covered(places)
    else:
        lead, people = "Comes first", [name for name in policy.stages[0].approvers if settings.admits(name, slug)]
    for person in people:
        yield Finding(topic, "ok", f"{lead}: {settings.name_of(person)}, by {ways_to(board, person, now)}.")
