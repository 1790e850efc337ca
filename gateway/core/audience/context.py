"""The firm's own notes around a request: blockers, the validation score and the names of future phases."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from gateway.core import limits
from gateway.core.manifest import Gate, Layout, Manifest, State
from gateway.core.record.rounds import Round
from gateway.core.request.model import Context, PipelinePhase, veiled
from gateway.core.settings import Settings
from gateway.errors import Json
from gateway.text import keyword


def with_notes(context: Context, gate: Gate, manifest: Manifest) -> Context:
    """With the notes that the manifest has now."""
    phases = list(manifest.phases.values())
    own = next((index for index, phase in enumerate(phases) if phase.gate == gate.id), 0)
    nearby = phases[max(0, min(own - limits.CONTEXT_ITEMS // 2, len(phases) - limits.CONTEXT_ITEMS)) :]
    return replace(
        context,
        pipeline=tuple(
            PipelinePhase(phase.id, phase.name, phase.state.value) for phase in nearby[: limits.CONTEXT_ITEMS]
        ),
        validation_score=gate.details.validation_score,
        blockers=tuple(text[: limits.COMMENT_CHARS] for text in manifest.blockers[: limits.CONTEXT_ITEMS]),
    )


def without_notes(context: Context) -> Context:
    return replace(context, pipeline=(), validation_score="", blockers=())


def has_notes(round_: Round, layout: Layout) -> bool:
    """Whether the round's signed events hold any."""
    context, claims = round_.context, (round_.adoption and round_.adoption.claimed) or ()
    others = any(phase.id not in context.phases for phase in context.pipeline)
    claimed = any(claim_without_notes(claim.says, layout) != claim.says for claim in claims)
    return bool(others or claimed or context.validation_score or context.blockers)


def future_phases(gate: Gate, manifest: Manifest) -> set[str]:
    """Those after the gate's last phase that has begun. Around a gate with no such phase, those not yet begun."""
    phases = list(manifest.phases.values())
    own = {phase.id for phase in gate.phases if phase.state is not State.QUEUED}
    last = max((index for index, phase in enumerate(phases) if phase.id in own), default=len(phases))
    return {phase.id for index, phase in enumerate(phases) if index > last or phase.state is State.QUEUED}


def for_the_record(context: Context, gate: Gate, manifest: Manifest) -> Context:
    """Without the notes. The rules still have to recognise two kinds of phase, so a future one leaves its hash."""
    future = future_phases(gate, manifest) - {*context.phases[:1]}

    def name(phase: str) -> str:
        return veiled(phase) if phase in future else phase

    names = replace(context, current_phase=name(context.current_phase), phases=tuple(map(name, context.phases)))
    return without_notes(names)


def claim_without_notes(says: Json, layout: Layout, future: Collection[str] = ()) -> Json:
    """Of a piece of the manifest that an adoption quotes."""
    noted = {*map(keyword, layout.keys("validation_score")), "validation_score", "blockers"}

    def is_kept(value: Json) -> bool:
        return not (isinstance(value, str) and value in future)

    if isinstance(says, dict):
        kept = ((key, value) for key, value in says.items() if keyword(key) not in noted and is_kept(value))
        return {key: claim_without_notes(value, layout, future) for key, value in kept}
    if isinstance(says, list):
        return [claim_without_notes(item, layout, future) for item in says if is_kept(item)]
    return says


def context_for(person: str, round_: Round, settings: Settings, manifest: Manifest | None) -> Context:
    """What a reviewer is shown, whatever the record holds. A round that goes on borrows the manifest's notes."""
    if not (settings.is_operator(person) or settings.shows_context(round_.request)):
        return without_notes(round_.context)
    if manifest is None or round_.ended or round_.context != without_notes(round_.context):
        return round_.context
    return with_notes(round_.context, manifest.gate(round_.request.gate), manifest)
