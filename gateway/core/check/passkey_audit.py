"""What `hitl verify` and the report say of a record's passkeys."""

from __future__ import annotations

from dataclasses import dataclass, field

from gateway.core.gate.passkey_counting import Verifier
from gateway.core.passkeys.keys import Passkey
from gateway.core.record.chain import Record, echoed
from gateway.core.record.events import RoundStatus, Vote
from gateway.core.settings import Settings
from gateway.errors import Json, Problem


@dataclass(frozen=True, slots=True)
class SignedVote:
    seq: int
    round: int
    person: str
    key: Passkey

    def to_json(self) -> dict[str, Json]:
        where: dict[str, Json] = {"event": self.seq, "round": self.round, "person": self.person}
        return where | {"fingerprint": self.key.fingerprint, "retired": self.key.retired}


@dataclass(slots=True)
class Audit:
    signed: list[SignedVote] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)


def signed_votes(settings: Settings, record: Record) -> list[SignedVote]:
    """Those that a pinned or retired key signed, whatever the policy."""
    verifier = Verifier(settings=settings, engagement=record.engagement, gate=record.gate, call=None, now=None)
    return [
        SignedVote(seq, round_.number, vote.person, key)
        for round_ in record.rounds
        for seq, vote in round_.events_of(Vote)
        if isinstance(key := verifier.signer_of(round_, vote), Passkey)
    ]


def audit(settings: Settings, engagement: str, record: Record) -> Audit | None:
    """None where the settings require no passkey. Only the approval that stands can fail, so asking again is a cure."""
    if (verifier := Verifier.of(settings, engagement, record.gate, None, record.last.request.call)) is None:
        return None
    found, standing = Audit(signed_votes(settings, record)), echoed(record)
    for round_ in record.rounds:
        what = f"Round {round_.number} of {record.label}"
        if round_.status is RoundStatus.APPROVED and (why := verifier.count(round_).why_not):
            message = f"{what} is approved without the passkeys that its policy requires. {why}"
            if round_.request.call and round_.taken and not round_.policy.passkey:
                cure = "The call was made, and its record says that its policy required none at the time."
                found.notices.append(Problem(message, cure, gate=record.gate))
            elif round_ is standing or round_ is record.last:
                found.problems.append(Problem(message, round_.request.key.ASK_AGAIN, gate=record.gate))
            else:
                found.notices.append(Problem(message, "A later round has replaced it.", gate=record.gate))
        elif round_.dismissed and round_ is record.last:
            found.notices.append(Problem(f"{what} was dismissed, which grants nothing under `require: passkey`."))
    for vote in found.signed:
        if vote.key.retired:
            said = f"`{vote.person}` signed round {vote.round} of {record.label} with the retired passkey"
            found.notices.append(Problem(f"{said} {vote.key.fingerprint}.", "It cannot be taken again."))
    return found
