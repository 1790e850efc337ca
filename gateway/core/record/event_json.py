"""Events as the JSON that is signed. Only this file and `event_reading.py` know their keys."""

from __future__ import annotations

from typing import assert_never

from gateway.core.record.events import (
    Act,
    Adopted,
    Cancelled,
    Covered,
    Dismissed,
    Ended,
    Escalated,
    Event,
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
    StandingEnded,
    Start,
    Vote,
)
from gateway.core.record.input_lists import earlier_json
from gateway.core.request.model import Artifact
from gateway.core.times import stamp
from gateway.errors import Json


def event_json(event: Event) -> dict[str, Json]:
    """The event's own keys."""
    match event:
        case Opened():
            return {**_start_json(event.start), **_act_json(event.reopened)}
        case Vote():
            said: dict[str, Json] = {"decision": event.decision, "comment": event.comment or None}
            optional = _given(
                on_behalf_of=event.on_behalf_of,
                values={**event.values},
                notes=[note.to_json() for note in event.notes],
                given_at=stamp(event.given_at) if event.given_at else None,
                shown_round=event.shown_round,
                attachments=_attachments_json(event.attachments),
                passkey=event.passkey.to_json() if event.passkey else None,
                standing=event.standing.to_json() if event.standing else None,
            )
            return {**_person_json(event), **said, **optional}
        case Question():
            optional = _given(on_behalf_of=event.on_behalf_of, attachments=_attachments_json(event.attachments))
            return {"id": event.id, **_person_json(event), "stage": event.stage, "text": event.text, **optional}
        case Reply():
            return {"question": event.question, "text": event.text, **_given(person=event.person, name=event.name)}
        case Retracted():
            passkey = event.passkey.to_json() if event.passkey else None
            return {**_person_json(event), **_given(comment=event.comment, passkey=passkey)}
        case PolicyChanged():
            return {"policy": event.policy.to_json()}
        case Escalated():
            return {"stage": event.stage, "to": [*event.to]}
        case Postponed():
            return {"why": event.why, "since": stamp(event.since), "until": stamp(event.until)}
        case Expired():
            return {}
        case Cancelled():
            return {**(_start_json(event.start) if event.start else {}), **_given(why=event.reason)}
        case Ended():
            return {"why": event.why, **_given(reworded=event.reworded)}
        case Reassigned():
            return {"from": event.old, "to": event.new, **_act_json(event.act)}
        case Reminded():
            return {"to": [*event.to], **_act_json(event.act)}
        case LinkRevoked():
            return {"person": event.person, **_act_json(event.act)}
        case Dismissed():
            return {**(_start_json(event.start) if event.start else {}), **_act_json(event.act)}
        case Adopted():
            return _adopted_json(event)
        case Covered():
            cited: dict[str, Json] = {
                "call": event.by_call,
                "round": event.by_round,
                "approval": event.approval,
                "approvers": {**event.approvers},
            }
            return {
                **_start_json(event.start),
                "covered_by": cited,
                "previous": event.previous,
                "used": event.used.to_json(),
            }
        case StandingEnded():
            return {**_act_json(event.act), "cause": event.why, "used": event.used.to_json() if event.used else None}
        case Refused():
            return {**(_start_json(event.start) if event.start else {}), "why": event.reason}
        case Reported():
            return {"outcome": event.outcome, **_given(detail=event.detail)}
        case _:
            assert_never(event)


def _given(**keys: Json) -> dict[str, Json]:
    return {key: value for key, value in keys.items() if value}


def _person_json(event: Vote | Question | Retracted) -> dict[str, Json]:
    return {"person": event.person, "name": event.name, "channel": event.channel}


def _attachments_json(files: tuple[Artifact, ...]) -> Json:
    return [{"name": file.path, "sha256": file.sha256, "size": file.size} for file in files]


def _act_json(act: Act | None) -> dict[str, Json]:
    if act is None:
        return {}
    return {"by": act.by, "by_name": act.name, "why": act.reason, **_given(via="cli" if act.by_command else "")}


def _start_json(start: Start) -> dict[str, Json]:
    inputs = _given(inputs={gate: {**hashes} for gate, hashes in start.inputs.items()})
    inputs |= earlier_json(start.earlier_inputs)
    policy: dict[str, Json] = {"policy": start.policy.to_json()} if start.policy else {}
    return {**start.request.to_json(), "context": start.context.to_json(), **inputs, **policy}


def _adopted_json(event: Adopted) -> dict[str, Json]:
    notes: Json = [{**note.to_json(), "by": by} for by, note in event.notes]
    data = _start_json(event.start) | _given(comment=event.comment, values={**event.values}, artifact_comments=notes)
    data |= {"status": event.status.value, **_act_json(event.act)}
    if event.claimed is not None:
        data["claimed"] = [{"at": claim.at, "line": claim.line, "says": claim.says} for claim in event.claimed]
    if former := event.former:
        data["former"] = {
            "engagement": former.engagement,
            "head": former.head,
            "round": former.round,
            "decided_by": [*former.deciders],
            "decided_names": [*former.deciders.values()],
            "decided_at": stamp(former.decided_at) if former.decided_at else None,
        }
    return data
