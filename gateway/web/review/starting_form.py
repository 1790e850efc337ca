"""Works out what the answer form holds before the reviewer has typed anything on this page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gateway.core.record.events import Ended, RoundStatus, Vote
from gateway.errors import Json
from gateway.presentation.uncounted import was_taken_back
from gateway.web.review.form import TypedForm
from gateway.web.review.round_files import Shown


def starting_form(shown: Shown, unsent: TypedForm | None) -> TypedForm:
    """Returns what the person last answered at this gate, overlaid with a form that they could not send."""
    if shown.round.vote_of(shown.person):
        return TypedForm()
    start = _from_last_answer(shown)
    if unsent is None:
        return start
    unsent = unsent.carried(shown.record.round(unsent.round or 0), shown.round)
    words = unsent if unsent.says_something else start
    return TypedForm(
        comment=words.comment, notes=words.notes, kept=words.kept, values={**start.values, **unsent.values}
    )


def _from_last_answer(shown: Shown) -> TypedForm:
    """Returns all of an answer that was taken back. Of any other, the words are on record, so only its values."""
    for round_ in reversed([round_ for round_ in shown.record.present_rounds if round_.number <= shown.round.number]):
        if round_.status is RoundStatus.APPROVED and round_.events_of(Ended):
            # The work went on from there, so what is asked now is a new matter.
            break
        if own := [vote for _, vote in round_.events_of(Vote) if vote.person == shown.person]:
            vote = own[-1]
            form = TypedForm(values=_as_typed(vote.values)).carried(round_, shown.round)
            if was_taken_back(round_, vote):
                return replace(form, comment=vote.comment, notes=vote.notes, kept=vote.attachments)
            return form
    return TypedForm()


def holds_more_than_a_question(typed: TypedForm, shown: Shown) -> bool:
    """Says whether the form has something that a fresh page would lose."""
    start = starting_form(shown, None)
    fields = (field for field in shown.round.request.fields if field.id in typed.values)
    if typed.notes or typed.edits or typed.standing:
        return True
    return any(_filled(typed.given(field)) != _filled(start.given(field)) for field in fields)


def _filled(typed: Sequence[str]) -> set[str]:
    return {text.strip() for text in typed} - {""}


def _as_typed(values: Mapping[str, Json]) -> dict[str, Sequence[str]]:
    def texts(value: Json) -> list[str]:
        if isinstance(value, bool):
            return ["yes" if value else "no"]
        return [*map(str, value)] if isinstance(value, list) else [] if value is None else [str(value)]

    return {name: texts(value) for name, value in values.items()}
