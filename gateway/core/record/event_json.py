"""Events as the JSON that is signed, and back. Nothing else knows their keys."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar, assert_never, cast, get_args

from gateway.core.passkeys.assertion import Assertion
from gateway.core.policy import Policy
from gateway.core.record.events import (
    Act,
    Adopted,
    Cancelled,
    Claim,
    Decision,
    Dismissed,
    EndCause,
    Ended,
    Escalated,
    Event,
    Expired,
    Former,
    HoldCause,
    LinkRevoked,
    Note,
    Opened,
    PolicyChanged,
    Postponed,
    Question,
    Reassigned,
    Reminded,
    Reply,
    Retracted,
    RoundStatus,
    SignedEvent,
    Start,
    Vote,
)
from gateway.core.record.input_lists import earlier_from_json, earlier_json
from gateway.core.request.model import Artifact, Context, Request
from gateway.core.times import stamp
from gateway.errors import Json

T = TypeVar("T")
_Data = Mapping[str, Any]
_TYPES: Mapping[str, type[Event]] = {kind.NAME: kind for kind in get_args(Event)}


class UnknownEvent(Exception):
    """It may take back what the events before it grant, so it is never skipped. The text is its name."""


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


def read_event(data: _Data) -> SignedEvent:
    """Raises `UnknownEvent`, and `LookupError`, `TypeError` or `ValueError` for one of the wrong shape."""
    if (name := _of(str, data["event"])) not in _TYPES:
        raise UnknownEvent(name)
    at = datetime.fromisoformat(data["at"])
    return SignedEvent(
        event=_read(_TYPES[name], data, at),
        seq=data["seq"],
        at=at,
        round=_of(int, data["round"]),
        digest=_of(str, data["digest"]),
        prev=data["prev"],
        key=data["key"],
        signature=data["sig"],
        data=data,
    )


def _read(kind: type[Event], data: _Data, at: datetime) -> Event:
    def act() -> Act:
        by_command = data.get("via") == "cli"
        return Act(_of(str, data["by"]), _of(str, data["by_name"]), _of(str, data["why"]), at, by_command)

    if issubclass(kind, Opened):
        return Opened(_start(data), act() if "by" in data else None)
    if issubclass(kind, Vote):
        return _vote(data, at)
    if issubclass(kind, Question):
        return Question(
            **_texts(data, "id", "person", "name", "channel", "text"),
            stage=_of(int, data["stage"]),
            on_behalf_of=_of(str, data.get("on_behalf_of", "")),
            attachments=_attachments(data),
        )
    if issubclass(kind, Reply):
        return Reply(**_texts({"person": "", "name": "", **data}, "question", "text", "person", "name"))
    if issubclass(kind, Retracted):
        passkey = Assertion.from_json(data["passkey"]) if "passkey" in data else None
        return Retracted(**_texts({"comment": "", **data}, "person", "name", "channel", "comment"), passkey=passkey)
    if issubclass(kind, PolicyChanged):
        return PolicyChanged(Policy.from_json(_of(dict, data["policy"])))
    if issubclass(kind, Escalated):
        return Escalated(_of(int, data["stage"]), _names(data["to"]))
    if issubclass(kind, Postponed):
        why = cast(HoldCause, _one_of(get_args(HoldCause), data, "why"))
        return Postponed(why, datetime.fromisoformat(data["since"]), datetime.fromisoformat(data["until"]))
    if issubclass(kind, Expired):
        return Expired()
    if issubclass(kind, Cancelled):
        return Cancelled(_of(str, data.get("why", "")), _start(data) if "context" in data else None)
    if issubclass(kind, Ended):
        return Ended(cast(EndCause, _one_of(get_args(EndCause), data, "why")), bool(data.get("reworded")))
    if issubclass(kind, Reassigned):
        return Reassigned(act(), _of(str, data["from"]), _of(str, data["to"]))
    if issubclass(kind, Reminded):
        return Reminded(act(), _names(data["to"]))
    if issubclass(kind, LinkRevoked):
        return LinkRevoked(act(), _of(str, data["person"]))
    if issubclass(kind, Dismissed):
        return Dismissed(act(), _start(data) if "context" in data else None)
    if issubclass(kind, Adopted):
        return _adopted(data, act())
    assert_never(kind)


def _of(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _texts(data: _Data, *keys: str) -> dict[str, Any]:
    return {key: _of(str, data[key]) for key in keys}


def _attachments(data: _Data) -> tuple[Artifact, ...]:
    files = data.get("attachments", ())
    return tuple(Artifact(_of(str, file["name"]), _of(str, file["sha256"]), _of(int, file["size"])) for file in files)


def _names(value: object) -> tuple[str, ...]:
    return tuple(_of(str, name) for name in _of(list, value))


def _one_of(words: tuple[str, ...], data: _Data, key: str) -> str:
    if (word := _of(str, data[key])) not in words:
        raise UnknownEvent(f"{data['event']} with {key}: {word}")
    return word


def _start(data: _Data) -> Start:
    return Start(
        request=Request.from_json(data),
        context=Context.from_json(data["context"]),
        inputs={gate: _of(dict, hashes) for gate, hashes in _of(dict, data.get("inputs", {})).items()},
        earlier_inputs=earlier_from_json(data),
        policy=Policy.from_json(_of(dict, data["policy"])) if "policy" in data else None,
    )


def _note(data: _Data) -> Note:
    return Note(artifact=data["artifact"], quote=data.get("quote", ""), comment=data["comment"])


def _vote(data: _Data, at: datetime) -> Vote:
    return Vote(
        person=_of(str, data["person"]),
        name=_of(str, data["name"]),
        channel=_of(str, data["channel"]),
        decision=cast(Decision, _one_of(get_args(Decision), data, "decision")),
        at=at,
        comment=_of(str, data["comment"] or ""),
        on_behalf_of=_of(str, data.get("on_behalf_of", "")),
        values=_of(dict, data.get("values", {})),
        notes=tuple(map(_note, data.get("notes", ()))),
        given_at=datetime.fromisoformat(data["given_at"]) if "given_at" in data else None,
        shown_round=_of(int, data["shown_round"]) if "shown_round" in data else None,
        attachments=_attachments(data),
        passkey=Assertion.from_json(data["passkey"]) if "passkey" in data else None,
    )


def _adopted(data: _Data, act: Act) -> Adopted:
    claims = (Claim(at=claim["at"], line=claim["line"], says=claim["says"]) for claim in data.get("claimed", ()))
    return Adopted(
        act=act,
        start=_start(data),
        status=RoundStatus(_one_of(tuple(RoundStatus), data, "status")),
        claimed=tuple(claims) if "claimed" in data else None,
        former=_former(data["former"]) if "former" in data else None,
        comment=_of(str, data.get("comment") or ""),
        values=_of(dict, data.get("values", {})),
        notes=tuple((note["by"], _note(note)) for note in data.get("artifact_comments", ())),
    )


def _former(data: _Data) -> Former:
    return Former(
        engagement=_of(str, data["engagement"]),
        head=_of(str, data["head"]),
        round=_of(int, data["round"]),
        deciders=dict(zip(_names(data["decided_by"]), _names(data["decided_names"]), strict=True)),
        decided_at=datetime.fromisoformat(data["decided_at"]) if data["decided_at"] else None,
    )
