"""Whether a round is approved by passkeys, going by the verifier's own settings.

Whoever holds the gateway's key can write any event. So nothing here believes a round's policy, status or operators'
acts: only what a pinned key signed, which includes the event that opened the round.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import inf

from gateway.core.passkeys.assertion import Assertion
from gateway.core.passkeys.keys import Passkey
from gateway.core.policy import Policy, Tally, can_be_met
from gateway.core.record.events import Retracted, Vote
from gateway.core.record.rounds import Round
from gateway.core.request.call import Call
from gateway.core.request.model import canonical, hash_of
from gateway.core.settings import Settings
from gateway.core.times import stamp
from gateway.errors import Json, Problem
from gateway.text import listing

ANSWER = "hitl-answer/1"
RETRACT = "hitl-retract/1"
CLOCK_SKEW = timedelta(minutes=5)


def statement(round_: Round, vote: Vote) -> dict[str, Json]:
    """What a vote's passkey signs, beside the purpose, the time and the nonce."""
    return {
        "opened": hash_of(canonical(round_.events[0].data)),
        "person": vote.person,
        "decision": vote.decision,
        "values": {**vote.values},
        "comment": vote.comment,
        "notes": [note.to_json() for note in vote.notes],
        **({"attachments": [[file.path, file.sha256] for file in vote.attachments]} if vote.attachments else {}),
    }


def retraction_statement(round_: Round, event: Retracted, before: int | None = None) -> dict[str, Json] | None:
    """What a passkey signs to take back a refusal, as of the event numbered `before`. None for an approval."""
    own = [
        (signed, signed.event)
        for signed in round_.events
        if isinstance(signed.event, Vote) and signed.event.person == event.person and signed.seq < (before or inf)
    ]
    if not own or own[-1][1].decision == "approve":
        return None
    return {"retracts": hash_of(canonical(own[-1][0].data)), "person": event.person, "comment": event.comment}


def why_unsignable(round_: Round) -> str | None:
    """What no gateway writes, and would have the review page show something other than the digest covers."""
    request = round_.request
    if round_.adoption or not round_.was_asked:
        return "It was adopted, and nobody signed it with a passkey."
    title = request.call.heading if request.call else " ".join(request.title.split())
    if title not in ("", round_.context.heading) or len(request.hashes) != len(request.artifacts):
        return "What it shows to reviewers is not what it asks."
    return None


@dataclass(frozen=True, slots=True)
class Count:
    approval: Round | None
    """The round with only what passkeys signed, if that meets the policy."""
    why_not: str = ""
    too_old: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Verifier:
    """For one gate, as the caller named it."""

    settings: Settings
    engagement: str
    gate: str
    call: Call | None
    """A call's policy goes by its tool and its arguments."""
    now: datetime | None
    """None in an audit, which asks whether an approval was given: its age and a retired key are no fault there."""

    @classmethod
    def of(
        cls, settings: Settings, engagement: str, gate: str, now: datetime | None, call: Call | None = None
    ) -> Verifier | None:
        """None where the policy requires no passkey."""
        rule = settings.rule_for(engagement, gate, call=call)
        required = rule is not None and rule.policy.passkey
        return cls(settings=settings, engagement=engagement, gate=gate, call=call, now=now) if required else None

    def for_audit(self) -> Verifier:
        return replace(self, now=None)

    def policy(self, round_: Round) -> Policy:
        requested_by, internal = round_.request.requested_by, round_.policy.internal
        return self.settings.policy_for(self.engagement, self.gate, requested_by, call=self.call, internal=internal)

    def shortage(self, policy: Policy) -> Problem | None:
        """It is no error in the settings, or a running gateway would keep the last good ones, with a removed key."""
        if can_be_met(policy.stages, lacking := self.settings.without_passkey):
            return None
        names = dict.fromkeys(f"`{name}`" for stage in policy.stages for name in stage.approvers if name in lacking)
        rule = self.settings.rule_for(self.engagement, self.gate, call=self.call)
        message = f"Its policy requires passkeys, and none is pinned for {listing(names, 'or')}."
        cure = "Ask an operator to enrol them, which starts with `hitl passkey add`."
        return Problem(message, cure, file=str(self.settings.file), line=rule.line if rule else None)

    def signer(self, person: str, assertion: Assertion | None, purpose: str, said: dict[str, Json]) -> Passkey | str:
        """The person's pinned key that signed `said`, or else why none did, as the end of a sentence."""
        if assertion is None:
            return "has no passkey signature"
        holder = self.settings.people.get(person)
        key = next((key for key in (holder.passkeys if holder else ()) if key.id == assertion.id), None)
        if key is None:
            return "is signed with a passkey that is not pinned for them"
        if key.retired and self.now:
            return f"is signed with the retired passkey {key.fingerprint}"
        fault = assertion.fault(key, purpose, said)
        return f"has a passkey signature that {fault}" if fault else key

    def signer_of(self, round_: Round, vote: Vote) -> Passkey | str:
        if vote.on_behalf_of:
            return "is in someone else's place"
        return self.signer(vote.person, vote.passkey, ANSWER, statement(round_, vote))

    def why_refused_still(self, round_: Round) -> str | None:
        """Taking back a refusal opens the way to an approval, so it counts only with that person's passkey."""
        for seq, event in round_.events_of(Retracted):
            said = retraction_statement(round_, event, seq)
            if said and isinstance(fault := self.signer(event.person, event.passkey, RETRACT, said), str):
                return f"The retraction of `{event.person}` {fault}."
        return None

    def has_signed(self, round_: Round, person: str) -> bool:
        """Whether this person is known to have been shown this round."""
        votes = (vote for vote in round_.votes if vote.person == person)
        return any(isinstance(self.signer_of(round_, vote), Passkey) for vote in votes)

    def lapses_at(self, round_: Round) -> datetime | None:
        """When the next of its approvals passes `max_age`."""
        if not (self.now and (max_age := self.policy(round_).max_age)):
            return None
        ends = (
            vote.passkey.signed_at + max_age for vote in round_.votes if vote.passkey and self._recent(vote, max_age)
        )
        return min(ends, default=None)

    def _recent(self, vote: Vote, max_age: timedelta | None) -> bool:
        if not (self.now and max_age and vote.passkey):
            return True
        return -CLOCK_SKEW <= self.now - vote.passkey.signed_at < max_age

    def spoils(self, round_: Round) -> bool:
        """Whether an open round holds something that can never count, so that people must be asked afresh."""
        max_age = self.policy(round_).max_age
        sound = (
            isinstance(self.signer_of(round_, vote), Passkey) and self._recent(vote, max_age) for vote in round_.votes
        )
        return bool(why_unsignable(round_) or self.why_refused_still(round_)) or not all(sound)

    def count(self, round_: Round) -> Count:
        """Of a round that its record calls approved."""
        if round_.request.engagement.casefold() != self.engagement.casefold():
            return Count(None, f"It belongs to `{round_.request.engagement}`, not to `{self.engagement}`.")
        if reason := why_unsignable(round_) or self.why_refused_still(round_):
            return Count(None, reason)
        policy = self.policy(round_)
        signed: list[Vote] = []
        faults: list[str] = []
        for vote in (vote for vote in round_.votes if vote.decision == "approve"):
            if isinstance(found := self.signer_of(round_, vote), Passkey):
                signed.append(vote)
            else:
                faults.append(f"The approval of `{vote.person}` {found}.")
        tally = _tally(policy, signed)
        if not tally.complete:
            has = f"Passkeys give {len(tally.counted)} of the {tally.needed} approvals that its policy needs."
            return Count(None, " ".join([*faults[:3], has]))
        if any(canonical(vote.values) != canonical(round_.signed_values) for vote in signed):
            return Count(None, "Its values are not those that every passkey signed.")
        recent = [vote for vote in signed if self._recent(vote, policy.max_age)]
        if not (tally := _tally(policy, recent)).complete:
            times = (stamp(vote.passkey.signed_at) for vote in signed if vote.passkey and vote not in recent)
            return Count(None, f"It was signed at {listing(dict.fromkeys(times))}, outside `max_age`.", too_old=True)
        return Count(round_.recounted(policy, [self._as_signed(v) for v in recent if v.person in tally.counted]))

    def _as_signed(self, vote: Vote) -> Vote:
        """The passkey covers neither the event's name for the person nor its time."""
        at = vote.passkey.signed_at if vote.passkey else vote.at
        return replace(vote, name=self.settings.name_of(vote.person), at=at)


def _tally(policy: Policy, votes: list[Vote]) -> Tally:
    return Tally.of(policy.stages, [vote.person for vote in votes])
