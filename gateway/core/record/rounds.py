"""A gate's rounds, derived from its events and from nothing else."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from gateway.core.errors import Json
from gateway.core.gate.fields import plain_values
from gateway.core.gate.policy import Policy, Stage, Tally
from gateway.core.gate.request import Context, Request

Event = Mapping[str, Any]
Decision = Literal["approve", "request_changes", "reject"]
RoundStatus = Literal["pending", "approved", "changes_requested", "rejected", "expired", "withdrawn", "dismissed"]
DECISIONS: Mapping[Decision, RoundStatus] = {
    "approve": "approved",
    "request_changes": "changes_requested",
    "reject": "rejected",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A comment on one artifact, or on a passage of it."""

    artifact: str
    comment: str
    quote: str = ""

    def to_json(self) -> dict[str, Json]:
        return {"artifact": self.artifact, "quote": self.quote, "comment": self.comment}


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote:
    person: str
    name: str
    channel: str
    decision: Decision
    at: datetime
    comment: str
    on_behalf_of: str
    values: Mapping[str, Json]
    notes: tuple[Note, ...]

    @property
    def seat(self) -> str:
        """The approver whose place this vote takes."""
        return self.on_behalf_of or self.person


@dataclass(frozen=True, slots=True)
class Act:
    """Something that an operator did."""

    by: str
    name: str
    reason: str
    at: datetime


@dataclass(kw_only=True)
class Round:
    """Changed only while `rounds_of` builds it."""

    number: int
    digest: str
    request: Request
    context: Context
    policy: Policy
    inputs: Mapping[str, Mapping[str, str]]
    """By the gate of each phase that this work was built on, the hash of each of its files."""
    opened_at: datetime
    stage_since: datetime
    status: RoundStatus = "pending"
    """A round that the next one replaced while undecided is `withdrawn` and `replaced`."""
    replaced: bool = False
    ended: bool = False
    taken: bool = False
    """The gateway has seen `hitl resume`'s mark, so deleting the mark does not free the decision."""
    votes: list[Vote] = field(default_factory=list)
    decided_by: tuple[str, ...] = ()
    decided_at: datetime | None = None
    comment: str | None = None
    reopened: Act | None = None
    dismissed: Act | None = None
    adopted: Act | None = None
    carried: Event = field(default_factory=dict)
    """The `adopted` event, which may bring a former record's comments and values."""
    escalated: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """By stage, the people who were brought in."""
    reassigned: list[tuple[str, str]] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    @property
    def stages(self) -> tuple[Stage, ...]:
        """The policy's stages after escalation and reassignment."""
        stages = []
        for index, stage in enumerate(self.policy.stages):
            joined = (name for name in self.escalated.get(index, ()) if name in self.policy.escalate_to)
            names = [*stage.approvers, *joined]
            for old, new in self.reassigned:
                names = [new if name == old else name for name in names]
            stages.append(replace(stage, approvers=tuple(dict.fromkeys(names))))
        return tuple(stages)

    @property
    def approvals(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.decision == "approve" and vote.person not in self.policy.removed]

    @property
    def tally(self) -> Tally:
        return Tally.of(self.stages, [vote.seat for vote in self.approvals])

    @property
    def deadline(self) -> datetime | None:
        return None if self.policy.expire_after is None else self.opened_at + self.policy.expire_after

    @property
    def signed_values(self) -> Mapping[str, Json]:
        """The first approval sets the values, and every later one agrees to them."""
        return next((vote.values for vote in self.approvals), self.carried.get("values", {}))

    @property
    def values(self) -> dict[str, Json]:
        return plain_values(self.request.fields, self.signed_values) if self.status == "approved" else {}

    @property
    def artifact_comments(self) -> list[dict[str, Json]]:
        own = ({**note.to_json(), "by": vote.person} for vote in self.votes for note in vote.notes)
        return [*self.carried.get("artifact_comments", ()), *own]

    def vote_of(self, person: str) -> Vote | None:
        return next((vote for vote in reversed(self.votes) if vote.person == person), None)

    def _settle(self, status: RoundStatus, at: datetime, by: Sequence[str] = (), comment: str = "") -> None:
        self.status, self.decided_at, self.decided_by, self.comment = status, at, tuple(by), comment or None

    def _count(self, vote: Vote) -> None:
        stage = self.tally.stage
        self.votes.append(vote)
        tally = self.tally
        if vote.decision != "approve":
            # An orchestrator that reads only `comment` must still learn what to change.
            on_files = "\n".join(f"On {note.artifact}: {note.comment}" for note in vote.notes if note.comment)
            self._settle(DECISIONS[vote.decision], vote.at, [vote.person], vote.comment or on_files)
        elif tally.complete:
            counted = [vote for vote in self.approvals if vote.seat in tally.counted]
            said = [vote for vote in counted if vote.comment]
            comments = [vote.comment if len(said) == 1 else f"{vote.name}: {vote.comment}" for vote in said]
            self._settle("approved", vote.at, [vote.person for vote in counted], "\n".join(comments))
        elif tally.stage != stage:
            self.stage_since = vote.at

    def _apply(self, event: Event) -> None:
        self.events.append(event)
        at = _time(event)
        match event["event"]:
            case "opened" if "by" in event:
                self.reopened = _act(event)
            case "vote" if self.status == "pending":
                self._count(_vote(event))
            case "policy_changed":
                self.policy = Policy.from_json(event["policy"])
            case "escalated":
                self.escalated[event["stage"]] = tuple(event["to"])
            case "reassigned":
                self.reassigned.append((event["from"], event["to"]))
            case "expired" if self.status == "pending":
                self._settle("expired", at)
            case "dismissed":
                self.dismissed = _act(event)
                self._settle("dismissed", at, [event["by"]], event["why"])
            case "adopted":
                self.adopted, self.carried = _act(event), event
                self._settle(event["status"], at, comment=event.get("comment") or event["why"])
            case "ended":
                self.ended, self.taken = True, self.taken or event["why"] == "taken"
                if self.status == "pending":
                    self._settle("withdrawn", at)


def _time(event: Event) -> datetime:
    return datetime.fromisoformat(event["at"])


def _act(event: Event) -> Act:
    return Act(event["by"], event["by_name"], event["why"], _time(event))


def _vote(event: Event) -> Vote:
    return Vote(
        person=event["person"],
        name=event["name"],
        channel=event["channel"],
        decision=event["decision"],
        at=_time(event),
        comment=event["comment"] or "",
        on_behalf_of=event.get("on_behalf_of", ""),
        values=event.get("values", {}),
        notes=tuple(Note(**note) for note in event.get("notes", ())),
    )


def rounds_of(events: Sequence[Event]) -> list[Round]:
    """An event with a new round number starts that round, and carries its request."""
    rounds: list[Round] = []
    for event in events:
        if not rounds or event["round"] != rounds[-1].number:
            if rounds:
                last = rounds[-1]
                last.ended = True
                if last.status == "pending":
                    last.replaced = True
                    last._settle("withdrawn", _time(event))
            rounds.append(
                Round(
                    number=event["round"],
                    digest=event["digest"],
                    request=Request.from_json(event),
                    context=Context.from_json(event["context"]),
                    policy=Policy.from_json(event.get("policy", {})),
                    inputs=event.get("inputs", {}),
                    opened_at=_time(event),
                    stage_since=_time(event),
                )
            )
        rounds[-1]._apply(event)
    return rounds
