"""Who may answer a round, and what an answer does. Every channel's answer is judged here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from gateway.core import limits
from gateway.core.answers.answer import Answer, Outcome, OutcomeKind, invalid
from gateway.core.answers.attachments import attached, attachment_faults
from gateway.core.answers.values import form_of, proposed_values, typed_values
from gateway.core.audience.seats import seats
from gateway.core.gate.missing_events import about
from gateway.core.gate.outcome_words import DID, named_for_people, outcome_words
from gateway.core.gate.passkey_counting import Verifier
from gateway.core.gate.standing import offered_terms
from gateway.core.gate.state import RequestState
from gateway.core.gate.terminal import NOT_FROM_A_TERMINAL
from gateway.core.passkeys.assertion import Assertion
from gateway.core.record.events import DECISIONS, Draft, Note, Retracted, RoundStatus, Vote
from gateway.core.record.rounds import Round
from gateway.core.record.standing import Terms
from gateway.core.settings import Settings
from gateway.text import clean, listing

NEEDS_PASSKEY = "Approving this takes your passkey, on the review page."
_TIME_TO_SIGN = timedelta(minutes=10)


def receipt_words(round_: Round, vote: Vote, settings: Settings) -> str:
    """What to tell the person whose vote is in the record."""
    what = f"Recorded: you {DID[DECISIONS[vote.decision]]} {named_for_people(round_)}"
    what += f", on behalf of {settings.name_of(vote.on_behalf_of)}." if vote.on_behalf_of else "."
    if round_.status == DECISIONS[vote.decision]:
        asker = "orchestrator" if settings.is_operator(vote.person) else "workflow"
        return f"{what} The {asker} will take this up on its next run."
    return f"{what} {outcome_words(round_)}"


def why_not(round_: Round, person: str, channel: str, settings: Settings, now: datetime) -> str | None:
    """Why this person cannot answer this pending round here. Whoever has approved, or was approved for, may object."""
    stage = round_.tally.stage or 0
    if not settings.admits(person, round_.request.engagement):
        return "You are not one of the reviewers here."
    if person in round_.policy.barred:
        return "You made this request, so someone else has to decide it."
    vote = round_.vote_of(person)
    if (vote.seat if vote else person) not in round_.tally.counted and person not in seats(round_, settings, now):
        if any(person in later.approvers for later in round_.stages[stage + 1 :]):
            return "It is not your turn yet: an earlier stage has to approve first."
        return "This request is not yours to decide."
    if round_.policy.allows(channel):
        return None
    if channel == "cli":
        return str(NOT_FROM_A_TERMINAL)
    ways = {"web": "on the review page", "cli": "with `hitl decide`"}
    allowed = listing((ways.get(way, f"by {way}") for way in round_.policy.decide_via), "or")
    return f"This request can only be decided {allowed}."


def approved_for(round_: Round, person: str) -> Vote | None:
    """The delegate's approval that fills this person's place."""
    return next((vote for vote in round_.approvals if vote.on_behalf_of == person), None)


def judge_answer(answer: Answer, state: RequestState, settings: Settings, now: datetime) -> Draft | Outcome:
    """The vote to record, or why there is none."""
    vote = vote_for(answer, state, settings, now)
    if isinstance(vote, Outcome):
        return vote
    assert state.open_round
    if state.passkeys and (vote.decision == "approve" or answer.passkey):
        vote = replace(vote, passkey=answer.passkey)
        if words := _why_unsigned(state.passkeys, state.open_round, vote, now):
            return Outcome("forbidden", f"Nothing was recorded. {words}", state.open_round)
    return about(state.open_round, vote)


def _why_unsigned(verifier: Verifier, round_: Round, vote: Vote, now: datetime) -> str | None:
    if vote.passkey is None:
        return NEEDS_PASSKEY
    if isinstance(fault := verifier.signer_of(round_, vote), str):
        return f"This answer {fault}."
    if any(other.passkey and other.passkey.nonce == vote.passkey.nonce for _, other in round_.events_of(Vote)):
        return "That signature belongs to an answer that you took back. Please sign again."
    return why_too_slow(vote.passkey, now)


def why_too_slow(passkey: Assertion, now: datetime) -> str | None:
    return "Signing took too long. Please try again." if abs(now - passkey.signed_at) > _TIME_TO_SIGN else None


def round_meant(answer: Answer, state: RequestState, settings: Settings) -> Round | Outcome:
    round_ = state.record.round(answer.round) if state.record else None
    if not settings.admits(answer.person, answer.engagement):
        return Outcome("forbidden", "You are not one of the reviewers here.")
    if round_ is None or round_.digest != answer.digest:
        return Outcome("changed", "This is not the request that is on record. Nothing was recorded.", round_)
    return round_


def vote_for(answer: Answer, state: RequestState, settings: Settings, now: datetime) -> Vote | Outcome:
    """Return the vote in the open round as a passkey would sign it, or why there is none."""
    if isinstance(round_ := round_meant(answer, state, settings), Outcome):
        return round_
    if (decision := next((known for known in DECISIONS if known == answer.decision), None)) is None:
        return invalid(round_, {"decision": "Choose approve, request changes or reject."})
    if refusal := _too_late(answer, round_, state, settings, now):
        return refusal
    if reason := why_not(round_, answer.person, answer.channel, settings, now) or _why_not_approve(
        answer, round_, state
    ):
        return Outcome("forbidden", reason, round_)
    if isinstance(form := form_of(answer, round_, settings), Outcome):
        return form
    if isinstance(terms := _terms(answer, round_, state, settings), Outcome):
        return terms
    comment, notes = clean(answer.comment), _notes(answer)
    if errors := _faults(answer, comment, notes, round_) | form.errors:
        return invalid(round_, errors)
    place = seats(round_, settings, now).get(answer.person) or round_.vote_of(answer.person)
    return Vote(
        person=answer.person,
        name=settings.name_of(answer.person),
        channel=answer.channel,
        decision=decision,
        at=now,
        comment=comment,
        on_behalf_of=place.on_behalf_of if place else "",
        values=form.values,
        notes=tuple(notes),
        given_at=answer.given_at,
        attachments=attached(answer.uploads),
        standing=terms,
    )


def _terms(answer: Answer, round_: Round, state: RequestState, settings: Settings) -> Terms | Outcome | None:
    """Return the bounds of the standing approval that comes with an approval, if one does."""
    if not answer.standing or answer.decision != "approve":
        return None
    terms = None if state.passkeys else offered_terms(round_.request, settings)
    if terms is None:
        return invalid(round_, {"standing": "This request takes no standing approval. You can approve it by itself."})
    if answer.terms_shown not in ("", terms.mark):
        return Outcome("changed", "The bounds of the standing approval have changed. Nothing was recorded.", round_)
    return terms


def _why_not_approve(answer: Answer, round_: Round, state: RequestState) -> str | None:
    """Say why someone who may refuse the request cannot approve it this way."""
    if answer.decision != "approve":
        return None
    if delegate := approved_for(round_, answer.person):
        return f"{delegate.name} has approved this for you. You can still request changes or reject."
    if state.passkeys and answer.channel != "web":
        return f"Nothing was recorded. {NEEDS_PASSKEY}"
    return None


def _notes(answer: Answer) -> list[Note]:
    notes = (replace(note, comment=clean(note.comment), quote=clean(note.quote)) for note in answer.notes)
    return [note for note in notes if note.comment or note.quote]


def _too_late(answer: Answer, round_: Round, state: RequestState, settings: Settings, now: datetime) -> Outcome | None:
    vote = round_.vote_of(answer.person)
    stands = round_.status not in (RoundStatus.WITHDRAWN, RoundStatus.DISMISSED, RoundStatus.EXPIRED)
    if vote and vote.decision == answer.decision and stands and _same_values(answer, round_, vote, settings):
        if _says_more(answer, round_, vote):
            words = (
                f"You have already {DID[DECISIONS[vote.decision]]} this request, and what you added was not recorded."
            )
            return Outcome("decided", f"{words} To say more, take that answer back on the review page.", round_)
        earlier = f"You gave that answer in round {round_.number}. It does not count for the round that followed."
        return Outcome("repeat", receipt_words(round_, vote, settings) if round_ is state.last else earlier, round_)
    taken_back = (
        signed.at
        for signed in round_.events
        if isinstance(signed.event, Retracted) and signed.event.person == answer.person
    )
    if answer.given_at and any(answer.given_at < moment for moment in taken_back):
        return Outcome("changed", "You sent this before you took your answer back, so it was not recorded.", round_)
    return closed_to(answer, round_, state, now)


def closed_to(answer: Answer, round_: Round, state: RequestState, now: datetime) -> Outcome | None:
    """None while the round is open."""
    if round_.status is not RoundStatus.PENDING:
        kind: OutcomeKind = "changed" if round_.replaced else "decided" if round_.status in DID else "ended"
        return Outcome(kind, f"{outcome_words(round_)} This answer was not recorded.", round_)
    if state.open_round is not round_:
        if not state.halt or state.taken or state.withdrawing:
            return Outcome("ended", "This request was withdrawn. This answer was not recorded.", round_)
        if state.request.digest == round_.digest:
            return Outcome("changed", "This request is on hold. This answer was not recorded.", round_)
        return Outcome("changed", "This request changed after you were asked. This answer was not recorded.", round_)
    if round_.deadline and min(answer.given_at or now, now) >= round_.deadline:
        return Outcome("ended", "This request expired with no decision. This answer was not recorded.", round_)
    return None


def _says_more(answer: Answer, round_: Round, vote: Vote) -> bool:
    """Whether a repeat of `vote` holds anything that it lacks, which calling it a success would drop."""
    proposed = proposed_values(answer, round_) if vote.decision == "request_changes" else {}
    same_files = set(attached(answer.uploads)) <= set(vote.attachments)
    same_words = clean(answer.comment) in ("", vote.comment) and set(_notes(answer)) <= set(vote.notes)
    newly_standing = answer.standing and vote.decision == "approve" and not vote.standing
    return newly_standing or not (same_files and same_words and proposed in ({}, vote.values))


def _same_values(answer: Answer, round_: Round, vote: Vote, settings: Settings) -> bool:
    if vote.decision != "approve" or not answer.values:
        return True
    return typed_values(answer, round_, settings).values == vote.values


def comment_faults(comment: str) -> dict[str, str]:
    if len(comment) <= limits.COMMENT_CHARS:
        return {}
    return {"comment": f"Shorten the comment to {limits.COMMENT_CHARS:,} characters; it has {len(comment):,}."}


def _faults(answer: Answer, comment: str, notes: Sequence[Note], round_: Round) -> dict[str, str]:
    errors = comment_faults(comment) | attachment_faults(answer.uploads)
    if answer.decision == "request_changes" and not comment and not any(note.comment for note in notes):
        errors["comment"] = "Say what should change."
    if len(notes) > limits.NOTES_PER_ANSWER:
        errors["notes"] = f"Attach at most {limits.NOTES_PER_ANSWER} comments to files."
    elif any(len(note.comment) + len(note.quote) > limits.COMMENT_CHARS for note in notes):
        errors["notes"] = f"Keep each comment on a file, with its quote, to {limits.COMMENT_CHARS:,} characters."
    elif not {note.artifact for note in notes} <= round_.request.hashes.keys():
        errors["notes"] = "A comment is attached to a file that is not part of this request."
    return errors
