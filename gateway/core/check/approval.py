"""The steps of a verdict that are the same for a gate and for a call."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from gateway.core.check.verdict import Next, Verdict, VerdictStatus
from gateway.core.gate.max_age import lapses_at
from gateway.core.gate.state import RequestState
from gateway.core.record.chain import echoed
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.errors import Problem


def verdict_of_record(state: RequestState) -> Verdict | None:
    """Return the verdict for a record that cannot be used, a cancellation or a dismissal. Otherwise return None."""
    if state.clash:
        return _blocked(state, [state.clash])
    if problem := state.on_disk.problem:
        return Verdict(VerdictStatus.UNVERIFIED, (replace(problem, message=f"{state.subject}: {problem.message}"),))
    if state.withdrawing:
        return Verdict(VerdictStatus.WITHDRAWN)
    last = state.last
    if not (last and last.dismissed and (state.current or not state.halt)):
        return None
    if state.passkeys:
        said = f"{state.subject} was dismissed, which grants nothing under `require: passkey`."
        return Verdict(VerdictStatus.DISMISSED, (Problem(said, state.request.key.ASK_AGAIN, line=state.line),))
    said = f"{state.subject} was dismissed by {last.dismissed.name}: {last.dismissed.reason}"
    return Verdict(VerdictStatus.DISMISSED, notices=(Problem(said),), excused=True)


def verdict_of_halt(state: RequestState, of_approval: Callable[[Round], Verdict]) -> Verdict:
    """Return the verdict for a request that is halted. `of_approval` judges a round that its record calls approved."""
    current, last = state.current, state.last
    if state.blocked and not (current and current.cancelled):
        return _blocked(state, state.blocked)
    if current and current.status is RoundStatus.APPROVED:
        return of_approval(current)
    if current:
        return Verdict(VerdictStatus(current.status))
    # A refusal that has ended still answers the very same request, until a gateway has opened a round for it.
    refused = (
        last and last.digest == state.request.digest and VerdictStatus(last.status).next in (Next.REVISE, Next.STOP)
    )
    if last and refused and not (state.record and echoed(state.record)):
        return Verdict(VerdictStatus(last.status))
    return Verdict(VerdictStatus.PENDING)


def _blocked(state: RequestState, problems: Iterable[Problem]) -> Verdict:
    worded = (replace(problem, message=f"{state.subject} is blocked. {problem.message}") for problem in problems)
    return Verdict(VerdictStatus.BLOCKED, tuple(worded))


@dataclass(frozen=True, slots=True)
class Counts:
    """An approval counts today."""

    signed: Round | None
    """Where passkeys are required, the round with only what they signed."""


@dataclass(frozen=True, slots=True)
class DoesNotCount:
    message: str
    too_old: bool


def count_approval(state: RequestState, approval: Round, now: datetime) -> Counts | DoesNotCount:
    """Hold an approved round to today's settings: their passkeys, and their `max_age`."""
    count = state.passkeys.count(approval) if state.passkeys else None
    if count and not count.approval:
        message = f"{state.subject} requires passkeys, and round {approval.number} does not count. {count.why_not}"
        return DoesNotCount(message, count.too_old)
    lapse = lapses_at(approval, state.max_age)
    if lapse and now >= lapse:
        return DoesNotCount(
            f"{state.subject} was approved in round {approval.number}, longer ago than its `max_age`.", True
        )
    return Counts(count.approval if count else None)


def with_notices(verdict: Verdict, state: RequestState, more: Iterable[Problem] = ()) -> Verdict:
    """Add the state's notices to a verdict, and say of each problem and notice whose it is."""
    notices = (*verdict.notices, *state.notices, *filter(None, [state.on_disk.restored]), *more)
    return replace(
        verdict,
        problems=tuple(replace(problem, gate=state.id) for problem in verdict.problems),
        notices=tuple(replace(notice, gate=state.id) for notice in notices),
    )
