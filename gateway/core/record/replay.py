"""Folding a record's events into its rounds, and replaying a round to see it as it stood."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from gateway.core.policy import Policy
from gateway.core.record.events import (
    RoundStatus,
    SignedEvent,
    start_of,
)
from gateway.core.record.rounds import Round


def rounds_of(events: Sequence[SignedEvent], after: Round | None = None) -> list[Round]:
    """An event with a new round number starts that round. Raises `ValueError` if it carries no request.

    `after` is the round before these events, if they do not start the record.
    """
    rounds: list[Round] = []
    for signed in events:
        if not rounds or signed.round != rounds[-1].number:
            if rounds:
                last = rounds[-1]
                last.ended, last.asked_again = True, signed.digest == last.digest
                start = start_of(signed.event)
                last.policy_replaced = last.asked_again and start is not None and start.policy != last.policy
                if last.status is RoundStatus.PENDING:
                    last.replaced = True
                    last.settle(RoundStatus.WITHDRAWN, signed.at)
            before = rounds[-1] if rounds else after
            rounds.append(_started(signed, before.cut_off if before and not before.folder_replaced else frozenset()))
        rounds[-1].apply(signed)
    return rounds


def replay(round_: Round) -> Iterator[tuple[SignedEvent, Round]]:
    """Each of its events, with the round as it stood then. That is one object, which the next step changes."""
    then = _started(round_.events[0], round_.cut_off_at_start)
    for signed in round_.events:
        then.apply(signed)
        yield signed, then


def as_it_stood(round_: Round, indexes: Container[int]) -> dict[int, Round]:
    """After each of the events at these places, from one pass through them."""
    found = {}
    for index, (_, then) in enumerate(replay(round_)):
        if index in indexes:
            lists = {name: getattr(then, name).copy() for name in ("votes", "escalated", "reassigned", "events")}
            found[index] = replace(then, **lists)
            found[index].tally = then.tally
    return found


def _started(signed: SignedEvent, cut_off: frozenset[str]) -> Round:
    if (start := start_of(signed.event)) is None:
        raise ValueError(f"Event {signed.seq} starts a round with no request.")
    return Round(
        number=signed.round,
        digest=signed.digest,
        request=start.request,
        context=start.context,
        policy=start.policy or Policy(),
        inputs=start.inputs,
        earlier_inputs=start.earlier_inputs,
        opened_at=signed.at,
        stage_since=signed.at,
        cut_off=cut_off,
        cut_off_at_start=cut_off,
    )
