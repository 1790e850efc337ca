"""What webhooks say: the moments at which a record's rounds opened, were decided and ended."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from gateway.core.record.chain import Record
from gateway.core.record.rounds import Event, Round, rounds_of
from gateway.core.times import stamp

SCHEMA = "hitl-webhook/1"


@dataclass(frozen=True, slots=True)
class Announcement:
    name: str
    """opened, decided or ended."""
    round: Round
    event: Event
    """The event that brought it about. For a round that the next one ended, that round's first."""

    @property
    def key(self) -> str:
        return f"{self.name} {self.event['sig']}"

    def body(self) -> str:
        """The round as it stood then, whatever has happened since."""
        earlier = [event for event in self.round.events if event["seq"] < self.event["seq"]]
        then = rounds_of([*earlier, self.event])[0]
        data = {
            "engagement": then.request.engagement,
            "gate": then.request.gate,
            "round": then.number,
            "seq": self.event["seq"],
            "digest": then.digest,
            "title": then.context.heading,
            "status": then.status,
            "replaced": then.replaced,
            "decided_by": then.decided_by,
            "decided_at": stamp(then.decided_at) if then.decided_at else None,
            "comment": then.comment,
            "values": then.values,
            "refs": dict(then.request.refs),
        }
        return json.dumps({"schema": SCHEMA, "type": f"round.{self.name}", "timestamp": self.event["at"], "data": data})


def announcements(record: Record, since: datetime) -> Iterator[Announcement]:
    """Oldest first."""
    earliest = stamp(since)
    return (one for one in _all(record) if one.event["at"] >= earliest)


def _all(record: Record) -> Iterator[Announcement]:
    for round_, following in zip(record.rounds, [*record.rounds[1:], None], strict=True):
        votes = [event for event in round_.events if event["event"] == "vote"]
        for index, event in enumerate(round_.events):
            name = event["event"]
            # A round that has ended says so again when its decision is taken later.
            if name in ("opened", "ended") and all(other["event"] != name for other in round_.events[:index]):
                yield Announcement(name, round_, event)
            elif name in ("expired", "dismissed", "adopted") or (
                votes and event is votes[-1] and rounds_of(round_.events[: index + 1])[0].status != "pending"
            ):
                yield Announcement("decided", round_, event)
        if following and not any(event["event"] == "ended" for event in round_.events):
            yield Announcement("ended", round_, following.events[0])
