"""Finding out why a request would not reach someone, before a real one fails to."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Literal

from gateway.core.delivery.pacing import quiet_until
from gateway.core.errors import HitlError, NotFound
from gateway.core.gate.policy import Policy, can_be_met
from gateway.core.gate.voting import not_covered, seats
from gateway.core.settings import Settings
from gateway.core.text import listing, suggestion
from gateway.core.times import span
from gateway.services.channel_names import ignored_offers
from gateway.services.delivery.channel_calls import calling
from gateway.services.delivery.configured_channels import CONSOLE, ConfiguredChannels, Route
from gateway.services.delivery.messages import introduction
from gateway.services.delivery.outbox import new_id
from gateway.services.monitoring import address_proof
from gateway.services.snapshot import Snapshot
from gateway.store.settings_file import SettingsSource
from gateway.store.state.server_lock import running_at
from notifiers import transport
from notifiers.base import Message, Receipt, SendError, Unknown

_TEST = "This is a test from the approval gateway. Requests for your approval will arrive here. No answer is needed."
_WAITS_FOR_DELIVERY = (0.5, 1.5, 3.0)


@dataclass(frozen=True, slots=True)
class Finding:
    topic: str
    status: Literal["ok", "warning", "failed"]
    text: str
    """For a warning or a failure, with the cure."""


def examine(
    source: SettingsSource, now: datetime, *, send: str | None, gate: tuple[str, str] | None
) -> Iterator[Finding]:
    try:
        settings = source.load()
        running = running_at(settings.state_dir)
        # `hitl serve --public-url` wins over the settings.
        settings = replace(settings, public_url=running or settings.public_url)
        board = ConfiguredChannels(settings)
    except HitlError as error:
        yield Finding("settings", "failed", str(error))
        return
    defaults = f"There is no hitl.yaml, so you ({settings.login}) approve every gate. `hitl init` writes one."
    yield Finding("settings", "ok", f"{settings.file} is sound." if settings.file else defaults)
    yield from _approvers(settings)
    if not settings.engagements.is_dir():
        yield Finding("engagements", "failed", f"{settings.engagements} is missing. Create it, or set `engagements`.")
    yield from (Finding("settings", "warning", warning) for warning in board.warnings)
    yield from (Finding("channels", "warning", warning) for warning in ignored_offers())
    for person in settings.people.values():
        yield Finding(f"person {person.id}", "ok", f"{person.name}: {_ways(board, person.id, now)}.")
    with ThreadPoolExecutor() as pool:
        yield from chain.from_iterable(pool.map(partial(_channel, board), board.channels))
    for number, route in enumerate(board.endpoints.values(), 1):
        yield Finding(f"webhook {number}", "ok", f"Is told of {listing(route.events)} rounds. It was not called.")
    yield _address(board, running is not None)
    if gate:
        yield from _who_is_asked(board, *gate, now)
    if send is not None:
        yield from _send_tests(board, send)


def _approvers(settings: Settings) -> Iterator[Finding]:
    # No pattern but one that matches everything matches this name.
    if can_be_met(settings.policy_for("\0", "\0").stages):
        return
    cure = "Give someone `operator: true`, or add a policy with `approvers` and no `match`."
    if any(can_be_met(rule.policy.stages) for rule in settings.rules):
        yield Finding("policies", "warning", f"Nobody may approve a gate that no policy matches. {cure}")
    else:
        yield Finding("policies", "failed", f"Nobody may approve, so every gate would be blocked. {cure}")


def _ways(board: ConfiguredChannels, person_id: str, now: datetime) -> str:
    person = board.settings.people[person_id]
    ways = [
        "the console" if route.name == CONSOLE else f"{route.name} {route.shown}{'' if route.private else ' (shared)'}"
        for route in board.routes(person_id)
    ]
    notes = [", then ".join(ways)]
    if person.is_away(now):
        instead = f", with {board.settings.name_of(person.delegate)} as delegate" if person.delegate else ""
        notes.append(f"away until {person.away_until}{instead}")
    if until := quiet_until(person, now):
        notes.append(f"in quiet hours until {until.astimezone(person.timezone):%H:%M %Z}")
    return "; ".join(notes)


def _channel(board: ConfiguredChannels, name: str) -> list[Finding]:
    channel, topic = board.channels[name], f"channel {name}"
    try:
        with calling(channel, board.secrets):
            works = Finding(topic, "ok", channel.check())
    except SendError as error:
        return [Finding(topic, "failed", str(error))]
    try:
        with calling(channel, board.secrets):
            advice = channel.advice()
    except SendError as error:
        advice = [f"Its settings at the provider could not be read. {error}"]
    return [works, *(Finding(topic, "warning", text) for text in advice)]


def _address(board: ConfiguredChannels, running: bool) -> Finding:
    settings, nonce = board.settings, secrets.token_hex(16)
    if not running:
        text = f"No gateway is running here, so {settings.url} was not tried. Start `hitl serve`, then run this again."
        return Finding("public_url", "warning", text)
    cure = "Point the tunnel or proxy at this gateway's `listen` address, or correct `public_url`."
    url = f"{settings.url}{address_proof.PATH}?nonce={nonce}"
    try:
        answer = transport.call(settings.url, "GET", url, timeout=board.site.timeout, repeatable=True)
    except SendError:
        return Finding("public_url", "failed", f"{settings.url} does not answer from this computer. {cure}")
    proof = answer.json().get("proof") if answer.ok else None
    if not isinstance(proof, str):
        return Finding("public_url", "failed", f"{settings.url} answers {answer.status}, not as a gateway. {cure}")
    if not address_proof.proof_holds(settings.state_dir, nonce, proof):
        return Finding("public_url", "failed", f"{settings.url} leads to another gateway. {cure}")
    return Finding("public_url", "ok", f"{settings.url} leads back to this gateway.")


def _who_is_asked(board: ConfiguredChannels, slug: str, gate: str, now: datetime) -> Iterator[Finding]:
    settings, topic = board.settings, f"gate {slug}/{gate}"
    state = None
    try:
        state = Snapshot(settings, slug).known_state(gate)
    except NotFound as error:
        yield Finding(topic, "warning", f"{error} This is what would apply to a gate of that name.")
    policy = state.policy if state else settings.policy_for(slug, gate)
    rule = settings.rule_for(slug, gate)
    origin = f"The policy at line {rule.line} applies" if rule else "No policy matches, so the operators approve"
    if state and state.halt and state.blocked:
        yield Finding(topic, "failed", f"Nobody is asked while it is blocked. {state.blocked[0]}")
    elif not can_be_met(policy.stages):
        yield Finding(topic, "failed", f"{origin}, and too few people may. Add `approvers` to a policy.")
        return
    yield Finding(topic, "ok", f"{origin}: {_in_words(policy, settings)}.")
    if state and state.open_round:
        places = seats(state.open_round, settings, now).values()
        lead, people = "Is asked now", not_covered(places)
    else:
        lead, people = "Comes first", list(policy.stages[0].approvers)
    for person in people:
        yield Finding(topic, "ok", f"{lead}: {settings.name_of(person)}, by {_ways(board, person, now)}.")


def _in_words(policy: Policy, settings: Settings) -> str:
    def names(people: tuple[str, ...]) -> str:
        return listing(map(settings.name_of, people))

    parts = [", then ".join(f"{stage.quorum} of {names(stage.approvers)}" for stage in policy.stages)]
    if policy.barred:
        parts.append(f"not {names(policy.barred)}, who requested it")
    if policy.decide_via:
        parts.append(f"only by {listing(policy.decide_via, 'or')}")
    if policy.remind_after:
        parts.append(f"a reminder every {span(policy.remind_after)}")
    if policy.escalate_after:
        parts.append(f"{names(policy.escalate_to)} after {span(policy.escalate_after)}")
    if policy.expire_after:
        parts.append(f"expires after {span(policy.expire_after)}")
    return "; ".join(parts)


def _send_tests(board: ConfiguredChannels, person_id: str) -> Iterator[Finding]:
    people = board.settings.people
    if person_id not in people:
        yield Finding("test", "failed", f"`{person_id}` is not in `people`. {suggestion(person_id, people, 'people')}")
        return
    routes = [route for route in board.routes(person_id) if route.name != CONSOLE]
    if not routes:
        text = f"{people[person_id].name} has only the console, so nothing was sent. Give them an address."
        yield Finding("test", "warning", text)
    for route in routes:
        topic, where = f"test {route.name}", route.shown
        try:
            message = Message(id=new_id(), kind="test", to=route.address, name=people[person_id].name, text=_TEST)
            message = replace(message, introduce=introduction(board.settings))
            with calling(route.channel, [*board.secrets, route.address]):
                receipt = _followed(route, route.channel.send(message))
        except Unknown as error:
            yield Finding(topic, "failed", f"It may not have reached {where}. {error} Try again.")
        except SendError as error:
            yield Finding(topic, "failed", f"Not sent to {where}. {error}")
        else:
            if receipt.progress == "failed":
                yield Finding(topic, "failed", f"{where}: {receipt.cause}")
            else:
                yield Finding(topic, "ok", f"{receipt.progress.capitalize()} to {where}.")


def _followed(route: Route, receipt: Receipt) -> Receipt:
    """A carrier refuses an unregistered sender only after the provider has said yes."""
    for pause in _WAITS_FOR_DELIVERY:
        if receipt.progress == "sent" and route.channel.reports_delivery:
            time.sleep(pause)
            with suppress(SendError):
                receipt = route.channel.status(receipt.ref) or receipt
    return receipt
