"""What `hitl verify` checks of standing approvals: that each covered call cites one, and that it kept to its bounds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gateway.core.gate.standing import Standing
from gateway.core.record.chain import Record
from gateway.core.record.events import Covered, Retracted, StandingEnded
from gateway.core.record.rounds import Round
from gateway.core.record.standing import Use
from gateway.errors import Problem

_FORGED = "No gateway writes that: find out who else has the key."
_LOST = "Restore it from version control or a backup."


@dataclass(slots=True)
class _Given:
    """A standing approval as it was when it was completed, with the round as it stands today."""

    standing: Standing
    whole: Round
    seq: int
    covered: list[tuple[Covered, Round]] = field(default_factory=list)


def standing_problems(records: Iterable[Record]) -> Iterator[Problem]:
    rounds = [round_ for record in records for round_ in record.rounds if round_.request.call]
    given = {
        standing.signature: _Given(standing, round_, seq)
        for round_ in rounds
        for seq, standing in Standing.each_in(round_)
    }
    uncited: defaultdict[str, list[Round]] = defaultdict(list)
    for round_ in rounds:
        if round_.covered and round_.covered.approval in given:
            given[round_.covered.approval].covered.append((round_.covered, round_))
        elif round_.covered:
            uncited[round_.covered.by_call].append(round_)
    for call_id, covered in uncited.items():
        message = (
            f"{covered[0].request.subject} is covered by a standing approval that the record of `{call_id}` lacks."
        )
        yield Problem(message, _LOST, gate=covered[0].request.gate)
    for found in given.values():
        yield from _chain_problems(found)


def _chain_problems(given: _Given) -> Iterator[Problem]:
    """Count the covered calls again, in their order, and stop at the first that does not follow."""
    standing, used = given.standing, Use()
    ends = (signed for signed in given.whole.events if isinstance(signed.event, StandingEnded | Retracted))
    end = next((signed for signed in ends if signed.seq > given.seq), None)
    for covered, round_ in sorted(given.covered, key=lambda pair: pair[0].used.calls):
        request, what = round_.request, f"the standing approval given with `{standing.round.request.own_id}`"
        if covered.used.calls > used.calls + 1:
            message = f"The record of call `{covered.previous}`, which {what} covered, is missing."
            yield Problem(message, _LOST, gate=request.gate)
            return
        in_time = round_.opened_at < standing.until and not (end and round_.opened_at > end.at)
        after = standing.terms.after(used, request.call) if request.call and in_time else None
        follows = (covered.previous, covered.approvers) == (used.last, standing.approvers)
        if after is None or after != covered.used or not follows:
            yield Problem(f"{request.subject} is outside the bounds of {what}.", _FORGED, gate=request.gate)
            return
        used = after
    if end and isinstance(end.event, StandingEnded) and end.event.used and end.event.used.calls > used.calls:
        message = f"The record of call `{end.event.used.last}`, which a standing approval covered, is missing."
        yield Problem(message, _LOST, gate=standing.round.request.gate)
