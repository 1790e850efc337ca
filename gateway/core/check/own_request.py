"""Several callers can use one gate in turn. One who names its request hears of that request, and of no other."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from gateway.core.check.verdict import Verdict, VerdictStatus
from gateway.core.gate.state import RequestState
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.request.ask import Ask
from gateway.core.request.model import Request
from gateway.errors import HitlError, Problem

DIGEST = r"^(sha256:)?[0-9a-fA-F]{64}$"


@dataclass(frozen=True, slots=True)
class Own:
    """The request that a caller means. With neither part, it is whichever the gate has."""

    attempt: str | None = None
    digest: str | None = None

    @classmethod
    def named(cls, gate: str | None, attempt: str | int | None, digest: str | None) -> Own:
        """From a caller's arguments. An empty one, as from an unset variable, must not mean any request."""
        if attempt is None and digest is None:
            return cls()
        if not gate:
            raise HitlError("An attempt or a digest names a request at one gate.", "Give that gate too.")
        if attempt is not None and not str(attempt).strip():
            raise HitlError("The attempt is empty.", "Give the one that the request was made with.")
        if digest is not None and not (isinstance(digest, str) and re.fullmatch(DIGEST, digest)):
            raise HitlError("That is not a digest.", "Give the gate's whole `digest` from the result of the request.")
        return cls(
            attempt=None if attempt is None else str(attempt).strip(),
            digest=digest and f"sha256:{digest.removeprefix('sha256:').lower()}",
        )

    def names(self, request: Request) -> bool:
        # A gate that the manifest describes in several places has the attempts of them all.
        attempts = (None, request.attempt, *request.attempt.split(", "))
        return self.attempt in attempts and self.digest in (None, request.digest)

    def __str__(self) -> str:
        return f"Attempt `{self.attempt}`" if self.digest is None else f"The request {self.digest[:19]}"


ANY = Own()


@dataclass(frozen=True, slots=True)
class Overtaken:
    """A request that the gate has moved on from. Its verdict is never `proceed`."""

    verdict: Verdict
    round: Round | None
    """None if nobody was ever asked about it."""
    taken: bool = False


def overtaken(state: RequestState, own: Own) -> Overtaken | None:
    """None while the gate's own verdict is about the caller's request, or about no request at all."""
    present = state.request if state.halt else state.last.request if state.last else None
    if present is None or own.names(present) or state.clash or state.on_disk.problem:
        return None
    round_ = next((round_ for round_ in reversed(state.rounds) if own.names(round_.request)), None)
    what, again = f"{own} at {state.label}", "To ask about it, use `hitl request` with a new attempt."
    if round_ is None:
        notice = Problem(f"{what} is not on record, and the gate has another request.", again, gate=state.id)
        return Overtaken(Verdict(VerdictStatus.WITHDRAWN, notices=(notice,)), None)
    taken = state.was_taken(round_)
    if round_.status is RoundStatus.APPROVED:
        # The files are those of the later request now, and that one may have been refused.
        did, cure = ("approved and taken", "Do not act on it again.") if taken else ("approved", again)
        problem = Problem(f"{what} was {did} in round {round_.number}, and has been replaced.", cure, gate=state.id)
        return Overtaken(Verdict(VerdictStatus.STALE, (problem,)), round_, taken)
    status = VerdictStatus.WITHDRAWN if round_.status is RoundStatus.PENDING else VerdictStatus(round_.status)
    notice = Problem(f"{what} was round {round_.number}. The gate has another request since.", gate=state.id)
    return Overtaken(Verdict(status, notices=(notice,)), round_, taken)


def asked_before(state: RequestState, ask: Ask, uploads: Mapping[str, str]) -> Request | None:
    """The latest request that has this ask's attempt, wording and uploads (hashes by path)."""
    requests = [*(round_.request for round_ in state.rounds), *([state.request] if state.halt else [])]
    for request in reversed(requests) if ask.attempt is not None else ():
        same_words = ask.title in (None, request.title) and ask.summary in (None, request.summary)
        if Own(ask.attempt).names(request) and same_words and uploads.items() <= request.hashes.items():
            return request
    return None


def attempt_in_place_of_another(state: RequestState) -> str | None:
    """For an ask with no attempt that changes an undecided request: one that a caller chose must not pass on to it."""
    attempt, number = state.request.attempt, state.on_disk.next_round
    counted = not attempt or (re.fullmatch("[0-9]{1,9}", attempt) and int(attempt) <= number)
    return str(number) if state.halt and not counted else None
