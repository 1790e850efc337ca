"""What can be done about a request that keeps changing, and what is said of it."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from gateway.core.audience.seats import seats
from gateway.core.gate.state import RequestState
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.errors import Problem

AT_REST = "once it has stopped changing"


def outdated_round(state: RequestState) -> Round | None:
    """Return the pending round while the halt asks something else and has no round for that. It can only be refused."""
    live = state.live
    if not (live and state.halt) or state.current or state.blocked or state.cancellation:
        return None
    return live if live.status is RoundStatus.PENDING else None


def refusers(state: RequestState, settings: Settings, now: datetime) -> tuple[str, ...]:
    """Return the people who can refuse the outdated round."""
    return tuple(seats(round_, settings, now)) if (round_ := outdated_round(state)) else ()


def changing_notices(state: RequestState, *, changing: bool) -> Iterator[Problem]:
    """Yield what the orchestrator and the operator should know."""
    live = state.live
    if live and live is state.current and live.digest != state.request.digest:
        said = f"{state.subject} {'is still changing' if changing else 'has changed'}"
        cure = f"People are asked again {AT_REST}, or at once after `hitl request` with a new attempt."
        yield Problem(f"{said}, and the answer to round {live.number} stands.", cure)
    elif changing:
        cure = f"Finish writing before you halt. People are asked about the last version {AT_REST}."
        yield Problem(f"{state.subject} is still changing, so nobody can approve it yet.", cure)
    if state.halt and live and live.status is RoundStatus.PENDING and (refused := _refusal_put_aside(state, live)):
        said = f"{state.subject} is asked again. While it was changing, round {refused.number} ended as"
        yield Problem(f"{said} {refused.status.words}" + (f": {refused.comment}" if refused.comment else "."))


def _refusal_put_aside(state: RequestState, live: Round) -> Round | None:
    """Return the refusal that only the request's coming to rest has put aside."""
    earlier = (round_ for round_ in reversed(state.rounds) if round_ is not live and not round_.replaced)
    before = next(earlier, None)
    if before and before.refused_while_changing and before.answers(live.request) and not state.was_taken(before):
        return before
    return None
