"""When a call's id is spent. Its caller has acted on the outcome by then, so no later event may undo it."""

from __future__ import annotations

from gateway.core.gate.state import Filed, GateState
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round


def known_rounds(filed: Filed) -> list[Round]:
    """Returns the rounds of every sound record that is left of a call."""
    records = filter(None, (filed.record, filed.remembered, filed.earlier, filed.renamed))
    return [round_ for record in records for round_ in record.rounds]


def has_run(filed: Filed) -> bool:
    """Whether any record or mark says that an approval of this call was taken."""
    return bool(filed.taken) or any(round_.taken for round_ in known_rounds(filed))


def is_settled(round_: Round) -> bool:
    """Whether the caller has been told something other than to wait, and no approval is left to take."""
    return round_.taken or round_.status not in (RoundStatus.PENDING, RoundStatus.APPROVED)


def outcome_without_record(filed: Filed) -> Round | None:
    """Returns the settled round of a call whose own record is lost, damaged, or under the folder's former name."""
    copy = None if filed.record else filed.renamed or filed.remembered
    return copy.last if copy and is_settled(copy.last) else None


def why_call_is_final(state: GateState) -> str | None:
    """Returns why nobody can change this call's outcome any more. A gate is never final."""
    if state.request.call is None:
        return None
    if has_run(state.filed):
        return "It has been made already."
    round_ = state.last or outcome_without_record(state.filed)
    if round_ and round_.status in (RoundStatus.REJECTED, RoundStatus.CHANGES_REQUESTED):
        return "A refusal of a call is final, since another call may have taken its place."
    return None
