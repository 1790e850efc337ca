"""A reviewer's link: the request, the answer, and what came of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from gateway.core.audience.rounds import was_put_to
from gateway.core.conversation.judging import QUESTION, RETRACT
from gateway.core.conversation.lost_turn import why_turn_ended
from gateway.core.errors import NotFound
from gateway.core.gate.changing import outdated_round
from gateway.core.gate.changing_answers import judge_any
from gateway.core.gate.seats import seats
from gateway.core.gate.state import Cancellation, GateState
from gateway.core.gate.voting import Answer, Outcome, OutcomeKind, approved_for, outcome_words, vote_for, why_not
from gateway.core.record.chain import Record
from gateway.core.record.events import Cancelled, PolicyChanged, Retracted, RoundStatus, Vote
from gateway.core.record.rounds import Round
from gateway.core.settings import Person
from gateway.core.text import clean
from gateway.services.access.links import LinkRefused, check_unexpired, holder
from gateway.services.context import Gateway
from gateway.services.decide import decide
from gateway.services.snapshot import Snapshot
from gateway.store.state.links import Link
from gateway.web.brand import of_link
from gateway.web.guards import FORM_BYTES
from gateway.web.review import inbox
from gateway.web.review.attachments import attachment_routes
from gateway.web.review.conversation import (
    CONFIRM_REJECT,
    GO_BACK,
    Conversation,
    holds_more_than_a_question,
    starting_form,
)
from gateway.web.review.form import TypedForm, read_form
from gateway.web.review.round_files import READ, Shown, file_routes
from gateway.web.review.signing import ShownToSign, Signing, options, page_mark
from gateway.web.site import Site
from gateway.web.templating import PAGE_HEADERS

_STATUS: dict[OutcomeKind, int] = {
    "decided": 409,
    "changed": 409,
    "ended": 409,
    "forbidden": 403,
    "invalid": 422,
    "unavailable": 503,
}


@dataclass(frozen=True, slots=True)
class _Visit:
    link: Link
    person: Person
    state: GateState
    shown: Shown


def routes(site: Site) -> APIRouter:
    router = APIRouter()
    gateway = site.gateway

    @router.api_route("/r/{token}", methods=READ)
    def show(request: Request, token: str) -> Response:
        visit = _visit(gateway, token)
        return _page(site, visit, onward=partial(inbox.onward, site, request, visit.link))

    async def known(request: Request, token: str) -> None:
        """Before an upload is read, so that no stranger's is. A small form is read at once, like any other."""
        length = request.headers.get("content-length", "")
        is_small = length.isdecimal() and len(length) < 16 and int(length) <= FORM_BYTES
        if not is_small and await run_in_threadpool(gateway.links.by_token, token) is None:
            await run_in_threadpool(_holder, gateway, token)

    @router.post("/r/{token}", dependencies=[Depends(known)])
    def answer(token: str, typed: Annotated[TypedForm, Depends(read_form)], later: BackgroundTasks) -> Response:
        try:
            return _posted(site, token, typed, later)
        except LinkRefused as refusal:
            sent = {"problem": refusal.problem, "typed": typed.for_files(()), "firm": of_link(site, token)}
            return site.pages.page("conversation/refused.html", status_code=refusal.status, **sent)

    @router.post("/r/{token}/challenge", dependencies=[Depends(known)])
    def challenge(token: str, typed: Annotated[TypedForm, Depends(read_form)]) -> Response:
        """What the passkey is to sign for this form. It records nothing."""
        visit = _visit(gateway, token)
        settings, round_, now = visit.shown.snapshot.settings, visit.shown.round, gateway.now()
        if visit.state.passkeys and typed.round == round_.number:
            if typed.decision == RETRACT:
                event = Retracted(person=visit.person.id, name="", channel="web", comment=clean(typed.comment))
                return JSONResponse(options(settings, round_, event, now), headers=PAGE_HEADERS)
            vote = vote_for(_as_answer(visit.link, round_.number, typed), visit.state, settings, now)
            # Someone who types no values agrees to those on the page.
            if isinstance(vote, Vote) and typed.shown == page_mark(round_, {} if typed.values else vote.values):
                return JSONResponse(options(settings, round_, vote, now), headers=PAGE_HEADERS)
        return JSONResponse({"error": "This answer cannot be signed."}, 409, PAGE_HEADERS)

    def locate(request: Request) -> Shown:
        return _visit(gateway, request.path_params["token"]).shown

    router.include_router(inbox.routes(site, lambda token: _visit(gateway, token).person))
    file_routes(site, router, "/r/{token}", locate)
    attachment_routes(site, router, "/r/{token}", locate)
    return router


def _posted(site: Site, token: str, typed: TypedForm, later: BackgroundTasks) -> Response:
    gateway = site.gateway
    if typed.decision in (CONFIRM_REJECT, GO_BACK):
        visit = _visit(gateway, token)
        number = min(max(typed.round or 0, visit.link.round), visit.shown.round.number)
        rejection = replace(_as_answer(visit.link, number, typed), decision="reject")
        judged = judge_any(rejection, visit.state, visit.shown.snapshot.settings, gateway.now())
        if isinstance(judged, Outcome):
            return site.pages.redirect("r", token) if judged.recorded else _page(site, visit, typed, judged)
        return _page(site, visit, typed)
    outcome = _answer(gateway, *_holder(gateway, token), typed, later)
    if not outcome.recorded:
        return _page(site, _visit(gateway, token), typed, outcome)
    if typed.decision == QUESTION and holds_more_than_a_question(typed, (visit := _visit(gateway, token)).shown):
        return _page(site, visit, replace(typed, comment="", uploads=()))
    return site.pages.redirect("r", token)


def _holder(gateway: Gateway, token: str) -> tuple[Link, Person]:
    return holder(gateway, gateway.links.by_token(token), "review")


def _visit(gateway: Gateway, token: str) -> _Visit:
    link, person = _holder(gateway, token)
    try:
        snapshot = gateway.snapshot(link.engagement, link.gate)
    except NotFound:
        raise LinkRefused(410, "This request is no longer here.", "It needs nothing from you.") from None
    return _admit(gateway, link, person, snapshot)


def _admit(gateway: Gateway, link: Link, person: Person, snapshot: Snapshot) -> _Visit:
    state = snapshot.state(link.gate)
    # A damaged record is restored from the remembered one before any answer is judged.
    record = state.record or (state.filed.remembered if not state.filed.hands_off else None)
    round_ = record.follow(link.round) if record else None
    if record is None or round_ is None:
        check_unexpired(gateway, link, None)
        if state.filed.problem:
            cure = "Nothing was recorded. Try again soon, or tell the person who sent it."
            raise LinkRefused(503, "This request can’t be read right now.", cure)
        raise LinkRefused(410, "This request is no longer on record.")
    check_unexpired(gateway, link, round_)
    voted = any(earlier.vote_of(person.id) for earlier in record.rounds if earlier.number <= round_.number)
    if not voted and not _is_party(gateway, link, round_):
        why = why_turn_ended(record.present_rounds, round_, person.id, snapshot.settings)
        raise LinkRefused(403, "This request is no longer yours to decide.", f"{why} It needs nothing from you.")
    if not person.operator:
        round_ = _last_put_to(gateway, link, record, round_)
    shown = Shown(snapshot=snapshot, record=record, round=round_, segments=("r", link.token), person=person.id)
    shown = replace(shown, by_board_link=bool(link.session))
    if state.passkeys:
        shown = ShownToSign(**vars(shown), verifier=state.passkeys)
    return _Visit(link, person, state, shown)


def _last_put_to(gateway: Gateway, link: Link, record: Record, latest: Round) -> Round:
    """A link stays with the version that its owner was sent until a newer one has come as far as their stage."""
    if link.person in seats(latest, gateway.settings, gateway.now()):
        return latest
    for round_ in reversed([one for one in record.rounds if link.round <= one.number <= latest.number]):
        as_delegate = round_.number == link.round and not any(link.person in one.approvers for one in round_.stages)
        if as_delegate or was_put_to(round_, link.person):
            return round_
    if latest.status is RoundStatus.PENDING:
        raise LinkRefused(403, "It is not your turn yet.", "You will get a message if this request needs your answer.")
    raise LinkRefused(403, "This request ended before it reached you.", "It needs nothing from you.")


def _is_party(gateway: Gateway, link: Link, round_: Round) -> bool:
    if any(link.person in stage.approvers for stage in round_.stages):
        return True
    if round_.status is RoundStatus.PENDING:
        return link.person in seats(round_, gateway.settings, gateway.now())
    # A delegate is in no stage, and may still see what became of the round that they were sent.
    regrouped = round_.reassigned or round_.events_of(PolicyChanged)
    return link.round == round_.number and not regrouped


def _as_answer(link: Link, number: int, typed: TypedForm) -> Answer:
    return Answer(
        engagement=link.engagement,
        gate=link.gate,
        round=number,
        digest=typed.digest,
        person=link.person,
        channel="web",
        decision=typed.decision,
        comment=typed.comment,
        values=typed.values,
        notes=typed.notes,
        uploads=typed.uploads,
        passkey=typed.passkey,
    )


def _answer(gateway: Gateway, link: Link, person: Person, typed: TypedForm, later: BackgroundTasks) -> Outcome:
    if typed.round is None or not typed.digest:
        return Outcome("invalid", "Nothing was recorded: the form was incomplete. Please answer again.")
    answer = _as_answer(link, typed.round, typed)

    def objection(snapshot: Snapshot) -> Outcome | None:
        try:
            latest = _admit(gateway, link, person, snapshot).shown.round.number
        except LinkRefused as refusal:
            return Outcome("forbidden", refusal.problem.message)
        if link.round <= answer.round <= latest:
            return None
        return Outcome("changed", "This link is for another round of the request. This answer was not recorded.")

    return decide(gateway, answer, objection, later.add_task)


def _cancelled(visit: _Visit) -> Cancelled | Cancellation | None:
    """Also before the record says so."""
    round_, unsigned = visit.shown.round, visit.state.cancellation
    return round_.cancelled or (unsigned if unsigned and unsigned.round == round_.number else None)


def _standing(gateway: Gateway, visit: _Visit) -> str:
    """The round's status or, for a pending one that takes no answer now, what is about to be recorded or mended."""
    state, round_ = visit.state, visit.shown.round
    if _cancelled(visit):
        return "withdrawn"
    if round_.status is not RoundStatus.PENDING or state.record is None:
        return round_.status
    if not state.halt or state.taken:
        return "withdrawn"
    if round_.deadline and gateway.now() >= round_.deadline:
        return "expired"
    return "pending" if state.open_round is round_ else "on_hold"


def _page(
    site: Site,
    visit: _Visit,
    sent: TypedForm | None = None,
    refusal: Outcome | None = None,
    onward: Callable[[], inbox.Onward] | None = None,
) -> Response:
    shown, person, round_ = visit.shown, visit.person, visit.shown.round
    settings, now = shown.snapshot.settings, site.gateway.now()
    standing = _standing(site.gateway, visit)
    typed, talk = sent or TypedForm(), Conversation.of(shown, visit.state, now)
    if typed.decision == CONFIRM_REJECT and refusal is None:
        return site.pages.page("conversation/confirm.html", shown=shown, round=round_, typed=typed, talk=talk)
    vote = round_.vote_of(person.id)
    # Someone who was just told that it is still changing gets the form back, even before the watcher has noticed.
    changing = standing == "on_hold" and outdated_round(visit.state) is round_
    changing = changing and (sent is not None or shown.snapshot.is_changing(visit.state))
    barred = why_not(round_, person.id, "web", settings, now) if standing == "pending" or changing else None
    asking = standing in ("pending", "on_hold") and vote is None
    can_answer = (standing == "pending" or changing) and barred is None
    if sent is None and can_answer:
        typed = starting_form(shown)
    # Someone whose answer came too late needs to see what changed since the page that they just read.
    just_read = next((earlier for earlier in shown.earlier if earlier.number == typed.round), None)
    reading = shown.reading(site.pages, (just_read or shown.since) if asking else None)
    seat = seats(round_, settings, now).get(person.id)
    typed = typed.carried(shown.record.round(typed.round or round_.number), round_)
    return site.pages.page(
        "review/ask.html" if asking else "review/outcome.html",
        status_code=_STATUS[refusal.kind] if refusal else 200,
        shown=shown,
        round=round_,
        reading=reading,
        person=person,
        name_of=settings.name_of,
        standing=standing,
        changing=changing,
        onward=onward() if onward and not asking else None,
        cancelled=_cancelled(visit),
        outcome=outcome_words(round_),
        vote=vote,
        can_answer=can_answer,
        barred=barred,
        uncounted=standing == "approved" and visit.state.passkeys and not visit.state.passkeys.count(round_).approval,
        signing=Signing.of(settings, person, round_) if visit.state.passkeys and not changing else None,
        stands_in_for=seat.on_behalf_of if seat else "",
        replaced=shown.record.round(visit.link.round) if visit.link.round != round_.number else None,
        approved_for=approved_for(round_, person.id),
        reworded=visit.state.request.digest != round_.digest,
        taken=round_.number in visit.state.filed.taken,
        refusal=refusal,
        talk=talk,
        fresh=sent is None,
        errors=refusal.errors if refusal else {},
        typed=typed.for_files([entry.file.path for entry in reading.cards if asking and can_answer]),
    )
