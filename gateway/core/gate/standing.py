"""Standing approvals: what a policy offers, whether one that was given still holds, and which calls it covers.

No setting approves anything. A standing approval is the round of a call in which the whole quorum signed its bounds.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from gateway.core.gate.shut_out import id_was_reused
from gateway.core.record.events import Covered, StandingEnd, Start, Vote
from gateway.core.record.replay import rounds_of
from gateway.core.record.rounds import Round
from gateway.core.record.standing import Terms, Use
from gateway.core.request.model import Request
from gateway.core.settings import Settings


def offered_terms(request: Request, settings: Settings) -> Terms | None:
    """Return the standing approval that an approver of this call may give."""
    rule = settings.rule_of(request)
    if request.call is None or rule is None or rule.standing is None:
        return None
    return Terms(
        tool=request.call.tool,
        runner=request.call.runner,
        tests=rule.match.args,
        lasts=rule.standing.lasts,
        calls=rule.standing.calls,
        totals=rule.standing.totals,
        policy=rule.fingerprint,
    )


def count_name(round_: Round) -> str:
    """Name the count of a standing approval before it is complete. One that is given anew has another."""
    return f"{round_.number}.{round_.retractions}"


@dataclass(frozen=True, slots=True)
class Standing:
    """A standing approval that was given. It may have ended since."""

    round: Round
    terms: Terms
    given_at: datetime

    @classmethod
    def given_in(cls, round_: Round | None) -> Standing | None:
        if round_ and round_.decided_at and (terms := round_.standing):
            return cls(round_, terms, round_.decided_at)
        return None

    @classmethod
    def each_in(cls, round_: Round) -> Iterator[tuple[int, Standing]]:
        """Yield each that a round has had, as it was when given, with the place of the vote that completed it."""
        for seq, vote in round_.events_of(Vote):
            if not vote.standing:
                continue
            until_then = [signed for signed in round_.events if signed.seq <= seq]
            if standing := cls.given_in(rounds_of(until_then)[0]):
                yield seq, standing

    @classmethod
    def latest_in(cls, round_: Round | None) -> Standing | None:
        """Return the newest that a round has had, even if its call was then cancelled or its answer taken back."""
        if present := cls.given_in(round_):
            return present
        earlier = [standing for _, standing in cls.each_in(round_)] if round_ else []
        return earlier[-1] if earlier else None

    @property
    def until(self) -> datetime:
        return self.given_at + self.terms.lasts

    @property
    def approvers(self) -> dict[str, str]:
        """Names by id."""
        return {vote.person: vote.name for vote in map(self.round.vote_of, self.round.decided_by) if vote}

    @property
    def signature(self) -> str:
        """That of the vote which completed it."""
        return next(signed.signature for signed in reversed(self.round.events) if isinstance(signed.event, Vote))

    def why_over(self, settings: Settings, now: datetime) -> StandingEnd | None:
        """Say why it covers nothing any more, whether or not its record says so yet. Its counts are not looked at."""
        ended, request = self.round.standing_ended, self.round.request
        if ended and ended.why != "used_up":
            return ended.why
        if now >= self.until:
            return "expired"
        admitted = all(settings.admits(person, request.engagement) for person in self.approvers)
        if not admitted or id_was_reused(self.round, settings, now):
            return "approver_removed"
        return None if offered_terms(request, settings) == self.terms else "policy_changed"

    def why_count_is_over(self, used: Use | None) -> StandingEnd | None:
        if used is None:
            return "restored"
        return "used_up" if self.terms.is_used_up(used) else None

    def cover(self, start: Start, used: Use, settings: Settings, now: datetime) -> Covered | None:
        """Return the event that covers a new call, or None if people have to be asked."""
        request = start.request
        if request.call is None or self.round.standing_ended or self.why_over(settings, now):
            return None
        rule = settings.rule_of(request)
        if rule is None or offered_terms(request, settings) != self.terms:
            return None
        is_their_own = not self.approvers.keys().isdisjoint(settings.requesters(request.requested_by))
        if (is_their_own and not rule.allow_self_approval) or (after := self.terms.after(used, request.call)) is None:
            return None
        return Covered(
            start=start,
            by_call=self.round.request.own_id,
            by_round=self.round.number,
            approval=self.signature,
            approvers=self.approvers,
            previous=used.last,
            used=after,
        )
