"""What webhooks say: the moments at which a record's rounds opened, were decided and ended."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, assert_never

from gateway.core.record.chain import Record
from gateway.core.record.events import (
    Adopted,
    Cancelled,
    Covered,
    Dismissed,
    Ended,
    Escalated,
    Expired,
    LinkRevoked,
    Opened,
    PolicyChanged,
    Postponed,
    Question,
    Reassigned,
    Refused,
    Reminded,
    Reply,
    Reported,
    Retracted,
    RoundStatus,
    SignedEvent,
    StandingEnded,
    Vote,
)
from gateway.core.record.replay import rounds_of
from gateway.core.record.rounds import Round
from gateway.core.times import stamp
from gateway.errors import Json

SCHEMA = "hitl-webhook/1"
Occasion = Literal["opened", "decided", "ended", "question", "reply", "retracted"]


@dataclass(frozen=True, slots=True)
class Announcement:
    name: Occasion
    round: Round
    event: SignedEvent
    """The event that brought it about. For a round that the next one ended, that round's first."""

    @property
    def key(self) -> str:
        return f"{self.name} {self.event.signature}"

    def body(self) -> str:
        """The round as it stood then, whatever has happened since."""
        earlier = [event for event in self.round.events if event.seq < self.event.seq]
        then = rounds_of([*earlier, self.event])[0]
        data = {
            "engagement": then.request.engagement,
            "gate": then.request.gate,
            "round": then.number,
            "seq": self.event.seq,
            "digest": then.digest,
            "title": then.context.heading,
            "status": then.status,
            "replaced": then.replaced,
            "decided_by": then.decided_by,
            "decided_at": stamp(then.decided_at) if then.decided_at else None,
            "comment": then.comment,
            "values": then.values,
            "refs": dict(then.request.refs),
            **_particulars(self.event),
            **({"call": then.request.call.to_json()} if then.request.call else {}),
            **({"covered_by": then.covered.by_call} if then.covered else {}),
        }
        return json.dumps(
            {"schema": SCHEMA, "type": f"round.{self.name}", "timestamp": stamp(self.event.at), "data": data}
        )


def _particulars(signed: SignedEvent) -> dict[str, Json]:
    event = signed.event
    if isinstance(event, Question):
        return {"question": event.id, "by": event.person, "text": event.text}
    if isinstance(event, Reply):
        return {"question": event.question, "by": event.person or None, "text": event.text}
    return {"by": event.person} if isinstance(event, Retracted) else {}


def announcements(record: Record, since: datetime) -> Iterator[Announcement]:
    """Oldest first."""
    earliest = since.replace(microsecond=0)
    for round_, following in zip(record.rounds, [*record.rounds[1:], None], strict=True):
        for index, signed in enumerate(round_.events):
            if signed.at >= earliest and (name := _occasion(round_, index)):
                yield Announcement(name, round_, signed)
        if following and following.events[0].at >= earliest and not round_.events_of(Ended):
            yield Announcement("ended", round_, following.events[0])


def _occasion(round_: Round, index: int) -> Occasion | None:
    signed = round_.events[index]
    match signed.event:
        case Opened():
            return "opened"
        case Vote():
            later = (
                signed.event for signed in round_.events[index + 1 :] if isinstance(signed.event, Vote | Retracted)
            )
            if isinstance(next(later, None), Vote):
                return None
            return None if rounds_of(round_.events[: index + 1])[0].status is RoundStatus.PENDING else "decided"
        case Question():
            return "question"
        case Reply():
            return "reply"
        case Retracted():
            return "retracted"
        case Expired() | Cancelled() | Dismissed() | Adopted() | Covered() | Refused():
            return "decided"
        case Ended():
            # A round that has ended says so again when its decision is taken later.
            return "ended" if signed.seq == round_.events_of(Ended)[0][0] else None
        case PolicyChanged() | Escalated() | Postponed() | Reassigned() | Reminded() | LinkRevoked():
            return None
        case Reported() | StandingEnded():
            return None
        case _:
            assert_never(signed.event)
