"""The result of a check in words, for a person or for an agent with no memory."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gateway.presentation.results import Gate, Permit, Result

_HEADLINES = {
    "proceed": "nothing blocks",
    "wait": "a person has yet to decide",
    "revise": "change the work and ask again",
    "stop": "do not go on without a person's word",
    "repair": "something must be mended first",
    "already_taken": "this approval was taken before, so do not act on it again",
}
_CALL_HEADLINES = {
    "proceed": "make this call, once",
    "revise": "do not make this call; change it, and ask under a new id",
    "stop": "do not make this call",
}


def brief(result: Result) -> str:
    lines = [f"{result.engagement}: {result.next.replace('_', ' ')} ({_HEADLINES[result.next]})"]
    width = max((len(phase.id) for phase in result.phases), default=0)
    sections = {
        "Open questions": [
            line for gate in result.gates for line in _open_questions(result.engagement, gate.gate, gate)
        ],
        "Gates": [line for gate in result.gates for line in (*_gate(gate.gate, gate), *_how_to_take(result, gate))],
        "Phases": [f"{phase.id:{width}}  {phase.state:13}  {phase.reason or ''}".rstrip() for phase in result.phases],
        "Safe to run next": [", ".join(result.run_next)] if result.run_next else [],
        "Blockers": result.blockers,
        "Problems": result.problems,
        "Notices": result.notices,
    }
    for heading, items in sections.items():
        if items:
            lines += ["", heading, *map(_indented, items)]
    return "\n".join(lines)


def brief_call(permit: Permit) -> str:
    headline = _CALL_HEADLINES.get(permit.next) or _HEADLINES[permit.next]
    if permit.next == "proceed" and not permit.taken:
        headline = "approved, and not yet taken"
    items = (
        *_open_questions(permit.engagement, permit.id, permit),
        *_gate(f"{permit.tool} (id {permit.id})", permit),
        *_beside_call(permit),
        *permit.problems,
        *permit.notices,
    )
    return "\n".join((f"{permit.engagement}: {permit.next.replace('_', ' ')} ({headline})", *map(_indented, items)))


def _beside_call(permit: Permit) -> Iterator[str]:
    if permit.covered_by:
        yield f"  Covered by the standing approval that was given with {permit.covered_by}"
    if permit.edited:
        yield f"  The approver edited {', '.join(permit.edited)}. The arguments are now: {permit.args_json}"
    if permit.outcome in ("succeeded", "failed"):
        yield f"  Outcome: {permit.outcome}" + (f" ({permit.outcome_detail})" if permit.outcome_detail else "")


def _indented(item: str) -> str:
    """Indent every line, so that no comment or title can pass for a line of ours."""
    return "  " + "\n      ".join(item.splitlines())


def _open_questions(slug: str, name: str, gate: Gate) -> Iterator[str]:
    for question in gate.questions if gate.status in ("pending", "blocked") else ():
        if question.answer is None:
            yield f"{name}, {question.id} from {question.by}: {question.text}"
            yield f"  Reply: {shlex.join(['hitl', 'reply', slug, name, 'TEXT', '--question', question.id])}"


def _gate(name: str, gate: Gate) -> Iterator[str]:
    yield f"{name}: {_status(gate)}"
    if gate.comment:
        yield f"  Comment: {gate.comment}"
    for note in gate.artifact_comments:
        where = f' at "{note.quote}"' if note.quote else ""
        yield f"  On {note.artifact}{where}: {note.comment}"
    for file in gate.attachments:
        yield f"  Attached by {file.by}: {file.name}, stored as {file.path}"
    if gate.proposed_values:
        yield f"  Proposed values: {json.dumps(gate.proposed_values, ensure_ascii=False)}"
    for earlier in gate.earlier_comments[-1:] if gate.status in ("pending", "withdrawn") else ():
        if earlier.status == "changes_requested" and earlier.comment:
            yield f"  Round {earlier.round} asked for: {earlier.comment}"
    if gate.values:
        yield f"  Values: {json.dumps(gate.values, ensure_ascii=False)}"


def _status(gate: Gate) -> str:
    details = [f"round {gate.round}"] if gate.round else []
    if gate.decided_by:
        behalf = gate.on_behalf_of
        names = (f"{name} for {behalf[name]}" if name in behalf else name for name in gate.decided_by)
        details.append(f"decided by {', '.join(names)}")
    if gate.waiting_on:
        details.append(f"waiting on {', '.join(gate.waiting_on)}")
    if gate.status == "pending" and not gate.asked:
        details.append("nobody has been asked about this version yet" if gate.attempts else "nobody has been asked yet")
    words = gate.status.replace("_", " ")
    if gate.adopted_by:
        words = (
            f"adopted by {gate.adopted_by}" if gate.status == "approved" else f"{words}, adopted by {gate.adopted_by}"
        )
    return f"{words} ({', '.join(details)})" if details else words


def _how_to_take(result: Result, gate: Gate) -> Iterator[str]:
    if gate.status in ("approved", "changes_requested") and gate.halted and not gate.taken:
        yield f"  Take this decision: {shlex.join(['hitl', 'resume', result.engagement, gate.gate])}"
