"""A gate's history in plain sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from gateway.core.gate.policy import Policy
from gateway.core.record.chain import Record
from gateway.core.record.rounds import Event, Round
from gateway.core.text import humanize, listing

NameOf = Callable[[str], str]
_DID = {"approve": "approved", "request_changes": "asked for changes", "reject": "rejected the request"}
_WAYS = {
    "web": "on the review page",
    "cli": "from a terminal",
    "sms": "by SMS",
    "slack": "in Slack",
    "telegram": "in Telegram",
    "imessage": "by iMessage",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    seq: int
    at: datetime
    round: int
    event: str
    words: str
    comment: str
    """A reviewer's comment or an operator's reason, as typed."""
    decision: str = ""
    """Of a vote."""


def timeline(record: Record, name_of: NameOf) -> list[Moment]:
    """One moment for each event, oldest first. Who acted is named as signed; `name_of` names everyone else."""
    moments = []
    for before, round_ in zip([None, *record.rounds], record.rounds, strict=False):
        for event in round_.events:
            moments.append(
                Moment(
                    seq=event["seq"],
                    at=datetime.fromisoformat(event["at"]),
                    round=round_.number,
                    event=event["event"],
                    words=_words(event, round_, before, name_of),
                    comment=(event.get("why") if "by" in event else event.get("comment")) or "",
                    decision=event.get("decision", ""),
                )
            )
    return moments


def _words(event: Event, round_: Round, before: Round | None, name_of: NameOf) -> str:
    def names(people: Iterable[str]) -> str:
        return listing(map(name_of, people))

    by = event.get("by_name", "")
    match event["event"]:
        case "opened":
            return f"{_opening(by, round_, before, name_of)} {_needs(event, name_of)}".strip()
        case "vote":
            behalf = f" on behalf of {name_of(event['on_behalf_of'])}" if event.get("on_behalf_of") else ""
            way = _WAYS.get(event["channel"], f"by {event['channel']}")
            return f"{event['name']} {_DID[event['decision']]}{behalf} {way}."
        case "policy_changed":
            return f"The policy changed. {_needs(event, name_of)}".strip()
        case "escalated":
            return f"The request was escalated to {names(event['to'])}."
        case "reassigned":
            return f"{by} gave the place of {name_of(event['from'])} to {name_of(event['to'])}."
        case "reminded":
            return f"{by or 'The gateway'} reminded {names(event['to'])}."
        case "link_revoked":
            return f"{by} revoked the links of {name_of(event['person'])}."
        case "expired":
            return "The request expired with no decision."
        case "dismissed":
            return f"{by} dismissed the gate."
        case "adopted":
            return f"{by} adopted an earlier decision: {event['status'].replace('_', ' ')}."
        case "ended" if round_.status == "withdrawn":
            return "The request was withdrawn before it was decided."
        case "ended":
            return "The orchestrator took the decision." if event["why"] == "taken" else "The halt was lifted."
    return f"{humanize(event['event'])}."


def _opening(by: str, round_: Round, before: Round | None, name_of: NameOf) -> str:
    if before and before.replaced:
        return f"The request changed, so round {round_.number} replaced round {before.number}."
    if by:
        return f"{by} reopened the gate."
    asker = name_of(round_.request.requested_by) if round_.request.requested_by else "The orchestrator"
    return f"{asker} asked {'again' if before else 'for approval'}."


def _needs(event: Event, name_of: NameOf) -> str:
    stages = []
    for stage in Policy.from_json(event.get("policy", {})).stages:
        names = [*map(name_of, stage.approvers)]
        if stage.quorum == 1:
            stages.append(listing(names, "or"))
        else:
            stages.append(listing(names) if stage.quorum == len(names) else f"any {stage.quorum} of {listing(names)}")
    return f"It needs {', then '.join(stages)}." if any(stages) else ""
