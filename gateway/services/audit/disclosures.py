"""What a bundle holds that the review page keeps from a client. Records are signed whole, so none of it can be cut."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from gateway.core.audience.context import has_notes
from gateway.core.audience.rounds import is_draft, of_own_stage
from gateway.core.manifest import COUNCIL
from gateway.core.record.events import Question, Vote
from gateway.core.record.proof import Proof
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.text import listing


def disclosures(proof: Proof, settings: Settings) -> Iterator[str]:
    for record in proof.every_record.values():
        kinds: dict[str, Callable[[Round], bool]] = {
            "a draft that never reached the last stage": is_draft,
            "comments that the last stage was not shown": lambda round_: (
                not is_draft(round_) and _has_unshown_words(round_)
            ),
            "internal context (blockers, a validation score or future phases)": lambda round_: (
                has_notes(round_, settings.layout) and not settings.shows_context(round_.request)
            ),
        }
        for what, holds in kinds.items():
            if numbers := [str(round_.number) for round_ in record.rounds if holds(round_)]:
                rounds = f"round {numbers[0]}" if len(numbers) == 1 else f"rounds {listing(numbers)}"
                yield f"The bundle holds {what}, in {rounds} of {record.label}."
        if record.gate == COUNCIL:
            yield f"The bundle holds the council's internal halt, in gate `{COUNCIL}`."


def _has_unshown_words(round_: Round) -> bool:
    if len(round_.stages) < 2:
        return False
    shown = of_own_stage(round_, "", round_.stages[-1].approvers)
    said = (vote for _, vote in round_.events_of(Vote) if vote.comment or vote.notes or vote.attachments)
    asked = (question.stage for _, question in round_.events_of(Question))
    return any(vote not in shown for vote in said) or any(stage < len(round_.stages) - 1 for stage in asked)
