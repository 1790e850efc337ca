"""The closed set of things that a record can say. A `match` over `Event` ends in `assert_never`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import ClassVar, Literal, TypeAlias, assert_never

from gateway.core.passkeys.assertion import Assertion
from gateway.core.policy import Policy
from gateway.core.record.input_lists import Inputs
from gateway.core.record.standing import Terms, Use
from gateway.core.request.model import Artifact, Context, Request
from gateway.errors import Json

Decision = Literal["approve", "request_changes", "reject"]
Via = Literal["board", "cli"]
HoldCause = Literal["quiet_hours", "hourly_limit"]
StandingEnd = Literal[
    "by_approver", "by_operator", "expired", "used_up", "policy_changed", "approver_removed", "restored", "call_undone"
]
EndCause = Literal["halt_gone", "taken", "folder_replaced"]


class RoundStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    REJECTED = "rejected"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    DISMISSED = "dismissed"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


DECISIONS: Mapping[Decision, RoundStatus] = {
    "approve": RoundStatus.APPROVED,
    "request_changes": RoundStatus.CHANGES_REQUESTED,
    "reject": RoundStatus.REJECTED,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A comment on one artifact, or on a passage of it."""

    artifact: str
    comment: str
    quote: str = ""

    def to_json(self) -> dict[str, Json]:
        return {"artifact": self.artifact, "quote": self.quote, "comment": self.comment}


@dataclass(frozen=True, slots=True)
class Act:
    """Which operator did something, and why."""

    by: str
    name: str
    reason: str
    at: datetime
    by_command: bool = False
    """It came from a terminal, where the operator's name is taken on trust."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Start:
    """What the first event of a round carries."""

    request: Request
    context: Context
    inputs: Inputs = field(default_factory=dict)
    earlier_inputs: Artifact | None = None
    """The stored list that has the rest of them, in a long chain of gates."""
    lists: Mapping[Artifact, bytes] = field(default_factory=dict, compare=False, repr=False)
    """In a draft, the lists to store before it is written."""
    policy: Policy | None = None
    """None where nobody is asked."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Former:
    """The round of another record that an adoption carries on from."""

    engagement: str
    head: str
    round: int
    deciders: Mapping[str, str]
    """Names by id."""
    decided_at: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """A spot where a manifest said that a gate was passed."""

    at: str
    line: int
    says: Json


@dataclass(frozen=True, slots=True)
class Opened:
    NAME: ClassVar[str] = "opened"
    start: Start
    reopened: Act | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote:
    NAME: ClassVar[str] = "vote"
    person: str
    name: str
    channel: str
    decision: Decision
    at: datetime
    comment: str = ""
    on_behalf_of: str = ""
    values: Mapping[str, Json] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    given_at: datetime | None = None
    attachments: tuple[Artifact, ...] = ()
    passkey: Assertion | None = None
    shown_round: int | None = None
    """Of a refusal that was given while the request kept changing: the round that the person had read."""
    standing: Terms | None = None
    """Of an approval of a call: the bounds within which it also approves later calls."""

    @property
    def seat(self) -> str:
        """The approver whose place this vote takes."""
        return self.on_behalf_of or self.person


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """It decides nothing."""

    NAME: ClassVar[str] = "question"
    id: str
    person: str
    name: str
    channel: str
    stage: int
    text: str
    on_behalf_of: str = ""
    attachments: tuple[Artifact, ...] = ()

    @property
    def seat(self) -> str:
        return self.on_behalf_of or self.person


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    NAME: ClassVar[str] = "reply"
    question: str
    text: str
    person: str = ""
    """An operator. With none, it is from whoever can write to the engagement, as the orchestrator can."""
    name: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Retracted:
    """A person takes back all that they answered in the round."""

    NAME: ClassVar[str] = "retracted"
    person: str
    name: str
    channel: str
    comment: str = ""
    passkey: Assertion | None = None


@dataclass(frozen=True, slots=True)
class PolicyChanged:
    NAME: ClassVar[str] = "policy_changed"
    policy: Policy


@dataclass(frozen=True, slots=True)
class Escalated:
    NAME: ClassVar[str] = "escalated"
    stage: int
    to: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Postponed:
    """The gateway held a request back for this time, which does not count toward the policy's `expire_after`."""

    NAME: ClassVar[str] = "postponed"
    why: HoldCause
    since: datetime
    until: datetime


@dataclass(frozen=True, slots=True)
class Expired:
    NAME: ClassVar[str] = "expired"


@dataclass(frozen=True, slots=True)
class Cancelled:
    """The caller withdrew a request that was undecided, or approved and not yet taken."""

    NAME: ClassVar[str] = "cancelled"
    reason: str = ""
    start: Start | None = None
    """Where nobody had been asked yet."""


@dataclass(frozen=True, slots=True)
class Ended:
    NAME: ClassVar[str] = "ended"
    why: EndCause
    reworded: bool = False
    """The manifest's wording was no longer the approved one, so the approval is stale."""


@dataclass(frozen=True, slots=True)
class Reassigned:
    NAME: ClassVar[str] = "reassigned"
    act: Act
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Reminded:
    NAME: ClassVar[str] = "reminded"
    act: Act
    to: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LinkRevoked:
    NAME: ClassVar[str] = "link_revoked"
    act: Act
    person: str


@dataclass(frozen=True, slots=True)
class Dismissed:
    NAME: ClassVar[str] = "dismissed"
    act: Act
    start: Start | None = None
    """Where there was no round to dismiss."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Adopted:
    """An earlier decision: a manifest's `claimed` one, or a `former` record's with its comments and values."""

    NAME: ClassVar[str] = "adopted"
    act: Act
    start: Start
    status: RoundStatus
    claimed: tuple[Claim, ...] | None = None
    former: Former | None = None
    comment: str = ""
    values: Mapping[str, Json] = field(default_factory=dict)
    notes: tuple[tuple[str, Note], ...] = ()
    """Each with the id of the person who wrote it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Covered:
    """A standing approval covers the call, so nobody is asked."""

    NAME: ClassVar[str] = "covered"
    start: Start
    by_call: str
    """The id of the call with which the standing approval was given."""
    by_round: int
    approval: str
    """The signature of the vote that completed it."""
    approvers: Mapping[str, str]
    """Names by id."""
    previous: str
    """The id of the call that it covered before this one."""
    used: Use
    """With this call."""


@dataclass(frozen=True, slots=True, kw_only=True)
class StandingEnded:
    """The standing approval that was given in this round covers no more calls."""

    NAME: ClassVar[str] = "standing_ended"
    why: StandingEnd
    used: Use | None
    """None if the count was lost."""
    act: Act | None = None
    """Who ended it, if a person did."""


@dataclass(frozen=True, slots=True)
class Refused:
    """The call's policy refuses it."""

    NAME: ClassVar[str] = "refused"
    reason: str
    start: Start | None = None
    """Where nobody had been asked yet."""


@dataclass(frozen=True, slots=True)
class Reported:
    """The caller's word on how a call went."""

    NAME: ClassVar[str] = "reported"
    ok: bool
    detail: str = ""

    @property
    def outcome(self) -> Literal["succeeded", "failed"]:
        return "succeeded" if self.ok else "failed"


Event: TypeAlias = (
    Opened
    | Vote
    | Question
    | Reply
    | Retracted
    | PolicyChanged
    | Escalated
    | Postponed
    | Expired
    | Cancelled
    | Ended
    | Reassigned
    | Reminded
    | LinkRevoked
    | Dismissed
    | Adopted
    | Covered
    | StandingEnded
    | Refused
    | Reported
)


def act_of(event: Event) -> Act | None:
    """None unless an operator did it."""
    match event:
        case Opened():
            return event.reopened
        case Reassigned() | Reminded() | LinkRevoked() | Dismissed() | Adopted():
            return event.act
        case StandingEnded():
            return event.act if event.why == "by_operator" else None
        case Question() | Reply() | Retracted() | Covered() | Refused() | Reported():
            return None
        case Vote() | PolicyChanged() | Escalated() | Postponed() | Expired() | Cancelled() | Ended():
            return None
        case _:
            assert_never(event)


def attachments_of(event: Event) -> tuple[Artifact, ...]:
    return event.attachments if isinstance(event, Vote | Question) else ()


def start_of(event: Event) -> Start | None:
    return event.start if isinstance(event, Opened | Cancelled | Dismissed | Adopted | Covered | Refused) else None


@dataclass(frozen=True, slots=True)
class Draft:
    """An event before it takes its place in the chain."""

    event: Event
    round: int
    digest: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SignedEvent:
    """An event in its place in the chain."""

    event: Event
    seq: int
    at: datetime
    round: int
    digest: str
    prev: str | None
    key: str
    signature: str
    data: Mapping[str, Json] = field(repr=False)
    """All of it as it was signed, for writing out again. Rules read the other fields."""
