"""Describing one gate or call for the orchestrator."""

from __future__ import annotations

from dataclasses import replace

from gateway.core.check.verdict import Next, Verdict, VerdictStatus
from gateway.core.gate.calls import CallState
from gateway.core.gate.halts import GateState
from gateway.core.gate.state import RequestState
from gateway.core.record import events
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.record.threads import Thread, threads
from gateway.core.times import stamp
from gateway.presentation.results import Artifact, ArtifactComment, Attachment, EarlierRound, Gate, Question
from gateway.store.engagement.objects import object_path

_EARLIER_ROUNDS = 5


def described(state: RequestState, verdict: Verdict) -> Gate:
    """Describe the round that a verdict is about."""
    if not state.withdrawing:
        return described_round(state, verdict, _round_meant(state, verdict))
    mark = state.on_disk.cancelled[-1]
    own = state.last if state.last and state.last.number == mark.round else None
    undecided = replace(described_round(state, verdict, own), decided_by=(), on_behalf_of={}, decided_at=None)
    return replace(undecided, taken=False, round=mark.round, comment=mark.reason or None)


def _round_meant(state: RequestState, verdict: Verdict) -> Round | None:
    if isinstance(state, CallState) and (settled := state.outcome_without_record):
        return settled
    # A halt that no round answers yet shows what it asks, not the last round's answer.
    if verdict.status in (VerdictStatus.PENDING, VerdictStatus.BLOCKED) and not state.current:
        return None
    if state.last and verdict.signed and verdict.signed.number == state.last.number:
        return verdict.signed
    return state.last


def described_round(state: RequestState, verdict: Verdict, round_: Round | None) -> Gate:
    """Describe this round. With none, describe what the source asks now."""
    request = round_.request if round_ else state.request
    # The round that is about to replace an undecided one carries its questions on.
    asked_in = round_ or (state.live if state.live and state.live.status is RoundStatus.PENDING else None)
    questions = threads(state.rounds, asked_in, state.on_disk.replies) if asked_in else []
    unanswered = replace(
        unknown(state, verdict),
        title=state.heading,
        halted=state.halt is not None,
        round=state.on_disk.next_round if state.halt else None,
        attempt=request.attempt or None,
        digest=request.digest,
        waiting_on=state.open_round.tally.awaited if state.open_round else (),
        questions=tuple(map(_question, questions)),
        attachments=tuple(file for thread in questions for file in _attachments(thread.question)),
        earlier_comments=_earlier_comments(state, round_),
        artifacts=tuple(Artifact(path=file.path, sha256=file.sha256, size=file.size) for file in request.artifacts),
        refs=dict(request.refs),
    )
    return _with_answers(unanswered, round_, taken=state.taken) if round_ else unanswered


def unknown(state: RequestState, verdict: Verdict) -> Gate:
    """Describe a request that is not on record. Nothing in it comes from the request that is."""
    return Gate(
        gate=state.id,
        status=verdict.status.value,
        blocks=verdict.next is not Next.PROCEED,
        title=state.id,
        attempts=len(state.rounds),
        phases=tuple(phase.id for phase in state.gate.phases) if isinstance(state, GateState) else (),
        round=None,
        comment=None,
        halted=False,
        asked=False,
        taken=False,
        digest="",
        decided_by=(),
        decided_at=None,
        waiting_on=(),
        values={},
        artifact_comments=(),
        earlier_comments=(),
        artifacts=(),
        refs={},
    )


def _with_answers(gate: Gate, round_: Round, *, taken: bool) -> Gate:
    deciding = [*filter(None, map(round_.vote_of, round_.decided_by))]
    return replace(
        gate,
        round=round_.number,
        title=round_.context.heading,
        asked=True,
        taken=taken,
        comment=round_.comment,
        decided_by=round_.decided_by,
        on_behalf_of={vote.person: vote.on_behalf_of for vote in deciding if vote.on_behalf_of},
        decided_at=stamp(round_.decided_at) if round_.decided_at else None,
        adopted_by=round_.adopted.by if round_.adopted and not round_.dismissed else None,
        values=round_.values if gate.status == VerdictStatus.APPROVED else {},
        artifact_comments=_artifact_comments(round_),
        retractions=round_.retractions,
        attachments=(*gate.attachments, *(file for vote in round_.votes for file in _attachments(vote))),
        proposed_values=next(({**vote.values} for vote in round_.votes if vote.decision == "request_changes"), {}),
    )


def _question(thread: Thread) -> Question:
    asked = thread.question
    return Question(
        id=asked.id, by=asked.person, text=asked.text, answer=thread.answer, asked_at=stamp(thread.asked_at)
    )


def _attachments(sent: events.Question | events.Vote) -> list[Attachment]:
    return [
        Attachment(name=file.path, path=object_path(file), sha256=file.sha256, size=file.size, by=sent.person)
        for file in sent.attachments
    ]


def _artifact_comments(round_: Round) -> tuple[ArtifactComment, ...]:
    return tuple(
        ArtifactComment(artifact=note.artifact, quote=note.quote, comment=note.comment, by=by)
        for by, note in round_.notes
    )


def _earlier_comments(state: RequestState, shown: Round | None) -> tuple[EarlierRound, ...]:
    """Return the last few, so that an orchestrator with no memory does not undo an earlier fix."""
    earlier = (round_ for round_ in state.rounds if shown is None or round_.number < shown.number)
    commented = [round_ for round_ in earlier if round_.comment or round_.notes]
    return tuple(
        EarlierRound(
            round=round_.number,
            status=round_.status.value,
            comment=round_.comment,
            artifact_comments=_artifact_comments(round_),
        )
        for round_ in commented[-_EARLIER_ROUNDS:]
    )
