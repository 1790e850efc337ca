"""Judges a call for its caller."""

from __future__ import annotations

from datetime import datetime
from functools import partial

from gateway.core.check.approval import Counts, count_approval, verdict_of_halt, verdict_of_record, with_notices
from gateway.core.check.verdict import ALREADY_TAKEN, Next, Verdict, VerdictStatus
from gateway.core.gate.calls import CallState
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.request.key import CallKey
from gateway.errors import Problem

MISMATCH = "mismatch"
"""The status of an id that was first used for another call."""


def judge_call(state: CallState, now: datetime) -> Verdict:
    """Return the call's verdict. One that ran or was refused stays so, whatever has become of its record or policy."""
    if state.has_run:
        verdict = _of_call_that_ran(state, now)
    elif settled := state.outcome_without_record:
        verdict = Verdict(VerdictStatus(settled.status))
    else:
        refused = Verdict(VerdictStatus.REJECTED) if state.refusal else None
        verdict = verdict_of_record(state) or refused or verdict_of_halt(state, partial(_of_approval, state, now=now))
    return with_notices(verdict, state)


def _of_approval(state: CallState, approval: Round, now: datetime) -> Verdict:
    if state.void_cover:
        return Verdict(VerdictStatus.EXPIRED, notices=(state.void_cover,))
    count = count_approval(state, approval, now)
    if isinstance(count, Counts):
        return Verdict(VerdictStatus.APPROVED, signed=count.signed)
    problem = Problem(count.message, CallKey.ASK_AGAIN)
    return (
        Verdict(VerdictStatus.EXPIRED, notices=(problem,))
        if count.too_old
        else Verdict(VerdictStatus.UNVERIFIED, (problem,))
    )


def _of_call_that_ran(state: CallState, now: datetime) -> Verdict:
    """Only an approval that still counts is repeated to the caller who took it. Any other verdict has lapsed."""
    verdict, last = verdict_of_record(state), state.last
    if verdict is None and last and last.status is RoundStatus.APPROVED:
        verdict = _of_approval(state, last, now)
    if verdict and verdict.status is VerdictStatus.APPROVED:
        return verdict
    if any(round_.status is RoundStatus.APPROVED for round_ in state.on_disk.known_rounds):
        status = VerdictStatus.APPROVED
    elif verdict:
        status = verdict.status
    else:
        status = VerdictStatus(last.status) if last and last.is_settled else VerdictStatus.WITHDRAWN
    return Verdict(status, excused=True, lapsed=True)


def exit_code(verdict: Verdict, *, taken: bool) -> int:
    """Return the call's exit code. A withdrawal or a dismissal spends its id, so both say stop."""
    if taken:
        return ALREADY_TAKEN
    return Next.STOP if verdict.status in (VerdictStatus.WITHDRAWN, VerdictStatus.DISMISSED) else verdict.alone
