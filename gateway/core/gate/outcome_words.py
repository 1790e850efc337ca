"""What became of a round, in words."""

from __future__ import annotations

from collections.abc import Mapping

from gateway.core.record.events import RoundStatus, StandingEnd, StandingEnded
from gateway.core.record.rounds import Round
from gateway.core.request.call import Call
from gateway.core.request.shown_arguments import glimpse
from gateway.text import listing

DID = {
    RoundStatus.APPROVED: "approved",
    RoundStatus.CHANGES_REQUESTED: "asked for changes to",
    RoundStatus.REJECTED: "rejected",
}


def outcome_words(round_: Round) -> str:
    """What became of a round, in a sentence."""
    if round_.dismissed:
        return f"{round_.dismissed.name} dismissed this request; it needs no answer."
    if round_.cancelled:
        return "This request was cancelled by whoever made it, and will not be acted on."
    if round_.adopted:
        return f"{round_.adopted.name} adopted an earlier decision on this request."
    if round_.refused:
        return f"Its policy refuses this call: {round_.refused.reason}"
    if round_.covered and round_.status is RoundStatus.APPROVED:
        return f"The standing approval of {listing(round_.covered.approvers.values())} covers this call."
    if round_.status in DID:
        votes = filter(None, map(round_.vote_of, round_.decided_by))
        return f"{listing(vote.name for vote in votes)} {DID[round_.status]} this request."
    if round_.status is RoundStatus.EXPIRED and round_.callers_deadline and round_.deadline == round_.callers_deadline:
        return "This request expired with no decision, at the deadline that came with it."
    if round_.status is RoundStatus.EXPIRED:
        return "This request expired with no decision."
    if round_.replaced and round_.policy_replaced:
        return "The approval policy changed, so this request is asked again."
    if round_.replaced and round_.asked_again:
        return "This request had to be asked again, with nothing changed."
    if round_.replaced:
        return "This request changed, and a newer version replaced it."
    if round_.status is RoundStatus.WITHDRAWN:
        return "This request was withdrawn."
    tally = round_.tally
    if tally.needed == 1:
        return "This request is waiting for an answer."
    return f"This request has {len(tally.counted)} of the {tally.needed} approvals that it needs."


def named_for_people(round_: Round) -> str:
    """Name a round as its reviewer knows it."""
    return f'"{round_.context.heading}"{which_call(round_.call)} for {round_.context.client}'


def which_call(call: Call | None) -> str:
    """Return what tells a call from the others of its tool, to follow its heading. A gate needs nothing."""
    if call is None:
        return ""
    arguments = glimpse(call, 50)
    return f" ({call.id[:40]}{': ' if arguments else ''}{arguments})"


STANDING_ENDS: Mapping[StandingEnd, str] = {
    "by_approver": "an approver ended it",
    "by_operator": "an operator ended it",
    "expired": "its time has run out",
    "used_up": "it is used up",
    "policy_changed": "its policy has changed",
    "approver_removed": "one of its approvers was removed",
    "restored": "the gateway was restored from a backup, or lost its count",
    "call_undone": "the call that it came with is no longer approved",
}


def why_standing_ended(event: StandingEnded) -> str:
    """Return the end of a sentence that says why."""
    return f"{event.act.name} ended it" if event.act else STANDING_ENDS[event.why]
