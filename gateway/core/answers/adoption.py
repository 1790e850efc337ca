"""What an operator may adopt, and the events that say so. None of them is ever a vote."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.core.audience.context import claim_without_notes, for_the_record, future_phases
from gateway.core.check.verdict import VerdictStatus
from gateway.core.gate.halts import GateState
from gateway.core.gate.missing_events import opening, starting
from gateway.core.manifest import Manifest, State
from gateway.core.policy import Policy
from gateway.core.record.ancestors import former_heads
from gateway.core.record.chain import Record, echoed
from gateway.core.record.events import Act, Adopted, Claim, Dismissed, Draft, Ended, Former, RoundStatus, Start
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import Files
from gateway.errors import Json, Problem
from gateway.text import listing
from gateway.yamldoc import Document, Map, Node, Seq
from gateway.yamldoc.lookup import node_at

_ASK = "Ask people with `hitl request`, or have an operator reopen or dismiss it."


def why_not_claim(state: GateState, status: VerdictStatus, files: Files) -> Problem | None:
    """Why the manifest's word cannot be adopted for this gate. `status` is its verdict."""
    if problem := state.clash or state.on_disk.problem:
        return Problem(f"Its record does not verify. {problem.message}", problem.cure)
    if (last := state.last) and last.status is RoundStatus.APPROVED:
        return Problem(f"Round {last.number} is approved on record already.")
    if last:
        return Problem(f"Round {last.number} is on record as {last.status.words}.", _ASK)
    if status not in (VerdictStatus.UNVERIFIED, VerdictStatus.BYPASSED):
        return Problem("The manifest does not say that it was passed.", _ASK)
    hashes = state.request.hashes
    for ref in state.gate.details.artifacts:
        if isinstance(paths := files.expand(ref), Problem):
            return paths
        if ref.sha256 and any(hashes.get(path) != ref.sha256 for path in paths):
            return Problem(f"{ref.path} does not have the `sha256` that the manifest gives.", "Put the file back.")
    if unread := [artifact.path for artifact in state.request.artifacts if not artifact.sha256]:
        return Problem(f"{listing(unread[:3])} cannot be read.", "See `hitl check` for why.")
    return next(iter(state.gate.details.problems), None)


def claim_drafts(state: GateState, doc: Document, manifest: Manifest, act: Act) -> list[Draft]:
    claimed = tuple(
        Claim(at=".".join(map(str, place.path)), line=place.line, says=_as_typed(node_at(doc, place.path)))
        for place in state.gate.places
        if place.claims_approval or place.state is State.COMPLETE
    )
    if not state.show_context:
        future = future_phases(state.gate, manifest)
        claimed = tuple(
            replace(claim, says=claim_without_notes(claim.says, manifest.layout, future)) for claim in claimed
        )
    start = state.start()
    first = starting(state, Adopted(act=act, start=start, status=RoundStatus.APPROVED, claimed=claimed))
    # With no halt to answer, it must not answer the next one.
    return [first] if state.halt else [first, replace(first, event=Ended("halt_gone"))]


def _as_typed(node: Node | None) -> Json:
    """Every scalar as its text, since signed events hold no floats."""
    if isinstance(node, Map):
        return {key: _as_typed(value) for key, value in node.entries.items()}
    if isinstance(node, Seq):
        return [*map(_as_typed, node.items)]
    return None if node is None or node.is_null else node.text


def newest(records: Sequence[Record]) -> Record:
    """Of several versions of one gate's record, the one that no other continues; of those, the last written."""
    carried = {head for record in records for head in former_heads(record)}
    ends = [
        record
        for record in records
        if record.head not in carried and not any(o.head != record.head and o.holds(record) for o in records)
    ]
    return max(ends, key=lambda record: (record.events[-1].at, record.last.number))


@dataclass(frozen=True, slots=True)
class CarryOver:
    """A signed record that does not count where it lies, and the state of the gate that would carry it on."""

    former: Record
    state: GateState

    @property
    def round(self) -> Round:
        """The round that says where the gate stood."""
        return echoed(self.former) or self.former.last

    @property
    def number(self) -> int:
        return max(self.state.on_disk.next_round, self.former.last.number + 1)

    @property
    def taken(self) -> bool:
        return self.state.was_taken(self.round)

    @property
    def status(self) -> RoundStatus:
        """The round's, unless its approval was cancelled and no gateway has signed that."""
        cancelled = any(mark.round == self.round.number for mark in self.state.on_disk.cancelled)
        return RoundStatus.WITHDRAWN if cancelled and self.round.status is RoundStatus.APPROVED else self.round.status

    @property
    def deciders(self) -> dict[str, str]:
        """Names by id."""
        if self.round.adoption and self.round.adoption.former:
            return dict(self.round.adoption.former.deciders)
        return {vote.person: vote.name for vote in map(self.round.vote_of, self.round.decided_by) if vote}

    def why_not(self) -> Problem | None:
        state = self.state
        if problem := state.clash or (state.on_disk.problem if state.on_disk.hands_off else None):
            return problem
        if state.record and state.record.head in former_heads(self.former):
            return None
        for round_ in state.record.rounds if state.record else ():
            if round_.reopened or round_.status not in (
                RoundStatus.PENDING,
                RoundStatus.WITHDRAWN,
                RoundStatus.EXPIRED,
            ):
                did = "reopened" if round_.reopened else round_.status.words
                return Problem(f"Round {round_.number} of its present record ({did}) stands instead.", _ASK)
        return None

    def drafts(self, manifest: Manifest, act: Act) -> list[Draft]:
        state, round_ = self.state, self.round
        request = replace(round_.request, engagement=state.request.engagement)
        undecided = round_.status is RoundStatus.PENDING
        policy = round_.policy if round_.policy != Policy() else None
        context = round_.context if state.show_context else for_the_record(round_.context, state.gate, manifest)
        adopted = Adopted(
            act=act,
            start=Start(
                request=request,
                context=context,
                inputs=round_.inputs,
                earlier_inputs=round_.earlier_inputs,
                policy=policy,
            ),
            status=RoundStatus.WITHDRAWN if undecided else self.status,
            former=Former(
                engagement=self.former.engagement,
                head=self.former.head,
                round=round_.number,
                deciders=self.deciders,
                decided_at=round_.decided_at,
            ),
            comment=round_.comment or "",
            values=round_.signed_values if self.status is RoundStatus.APPROVED else {},
            notes=round_.notes,
        )
        drafts = [first := Draft(adopted, self.number, request.digest)]
        if round_.dismissed:
            why = f"{round_.dismissed.name} had dismissed it: {round_.dismissed.reason}"
            drafts.append(replace(first, event=Dismissed(replace(act, reason=why))))
        if round_.ended or undecided or self.taken:
            drafts.append(replace(first, event=Ended("taken" if self.taken else "halt_gone", round_.reworded)))
        if undecided and (state.halt in ("direct", "run") or round_.reopened) and not state.blocked:
            drafts.append(replace(opening(state, round_.reopened), round=self.number + 1))
        return drafts
