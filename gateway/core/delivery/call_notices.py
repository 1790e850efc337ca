"""The notices that only a call gives rise to."""

from __future__ import annotations

from collections.abc import Iterator

from gateway.core.delivery.happenings import Happening, Notice, quoted
from gateway.core.gate.outcome_words import why_standing_ended
from gateway.core.gate.standing import Standing
from gateway.core.record.events import (
    Reported,
    StandingEnded,
)
from gateway.core.request.key import CallKey
from gateway.text import plural


def failure_notices(happening: Happening, event: Reported) -> Iterator[Notice]:
    """Tell those who approved a call that it failed. A standing approval's failures are told once an hour."""
    round_, detail = happening.after, f" The agent says: {quoted(event.detail)}" if event.detail else ""
    if (covered := round_.covered) is None:
        text = f"The call {happening.what}, which you approved, has failed.{detail}"
        yield from (Notice(person, text, link_round=round_.number) for person in round_.decided_by)
        return
    text = f"The call {happening.what}, which your standing approval covered, has failed.{detail}"
    hour = f"{covered.approval} {happening.signed.at:%Y-%m-%d %H}"
    for person in covered.approvers:
        yield Notice(
            person, text, link_gate=CallKey.of(covered.by_call).name, link_round=covered.by_round, once_for=hour
        )


def standing_end_notices(happening: Happening, event: StandingEnded) -> Iterator[Notice]:
    round_ = happening.after
    what = f'Your standing approval of "{round_.context.heading}" for {round_.context.client}'
    count = f" It covered {plural(event.used.calls, 'call')}." if event.used else ""
    text = f"{what} has ended: {why_standing_ended(event)}.{count} You will be asked about each call again."
    ended_it = event.act.by if event.act and not event.act.by_command else None
    standing = Standing.latest_in(round_)
    for person in standing.approvers if standing else ():
        if person != ended_it:
            yield Notice(person, text, link_round=round_.number)
