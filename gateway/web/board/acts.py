"""What an operator does from the board."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from gateway.core.audience.seats import seats
from gateway.core.gate.changing import outdated_round
from gateway.core.gate.state import RequestState
from gateway.core.record.events import Ended, Event, LinkRevoked, Postponed, Reassigned, Reminded, act_of
from gateway.core.settings import Person
from gateway.errors import HitlError
from gateway.services import operate
from gateway.services.access.links import review_link
from gateway.services.audit.adopt import adopt
from gateway.services.context import Gateway
from gateway.services.reading.snapshot import Snapshot
from gateway.store.files import Busy
from gateway.text import clean
from gateway.web.board.details import Typed, gate_page, offer_for, seen_mark
from gateway.web.board.frame import GATE, Frame, gate_id, gate_segments
from gateway.web.board.sessions import session_of

Text = Annotated[str, Form()]


class Moved(HitlError):
    """The gate is no longer as the form showed it."""


class Repeated(Exception):
    """This very form has just been carried out, as after a double click."""


def _is_this_act(event: Event, typed: Typed, by: Person) -> bool:
    if (act := act_of(event)) is None or (act.by, act.reason) != (by.id, clean(typed.reason)):
        return False
    match event:
        case Reminded():
            return typed.act == "remind" and typed.person in ("", *event.to)
        case Reassigned():
            return typed.act == "reassign" and typed.person in ("", event.old) and typed.to == event.new
        case LinkRevoked():
            return typed.act == "revoke" and typed.person == event.person
        case _:
            return {"dismiss": "dismissed", "reopen": "opened", "adopt": "adopted"}.get(typed.act) == event.NAME


def _is_repeat(state: RequestState, typed: Typed, by: Person, after: str) -> bool:
    """Says whether the form's act is the last thing that happened. Anything later may have undone it."""
    since = state.record.events[int(after) :] if state.record and after.isdecimal() and len(after) < 10 else ()
    happenings = [signed.event for signed in since if not isinstance(signed.event, Ended | Postponed)]
    return bool(happenings) and _is_this_act(happenings[-1], typed, by)


def _perform(gateway: Gateway, slug: str, gate: str, typed: Typed, *, by: Person, seen: str, after: str) -> None:
    """`after` is how many events the record had when the form was shown."""

    def guard(snapshot: Snapshot, state: RequestState) -> None:
        if _is_repeat(state, typed, by, after):
            raise Repeated
        if typed.act == "revoke":
            # It ends the person's links to every round, so it means the same however the gate has moved on.
            return
        if seen_mark(state, offer_for(snapshot, gate) if typed.act == "adopt" else None) != seen:
            raise Moved("This gate changed after the form was shown.", "Check how it stands now, then send it again.")

    signed: dict[str, Any] = {"by": by, "reason": typed.reason, "via": "board", "guard": guard}
    match typed.act:
        case "remind":
            operate.remind(gateway, slug, gate, person=typed.person or None, **signed)
        case "reassign":
            operate.reassign(gateway, slug, gate, old=typed.person or None, new=typed.to, **signed)
        case "revoke":
            operate.revoke(gateway, slug, gate, person=typed.person, **signed)
        case "dismiss":
            operate.dismiss(gateway, slug, gate, **signed)
        case "adopt":
            adopt(gateway, slug, gate, copy=typed.copy, **signed)
        case "end_standing":
            operate.end_standing(gateway, slug, gate, **signed)
        case "reopen":
            operate.reopen(gateway, slug, gate, **signed)
        case _:
            raise HitlError("The form does not say what to do.", "Use one of the forms on this page.")


def add_routes(router: APIRouter, frame: Frame) -> None:
    site, gateway, pages = frame.site, frame.site.gateway, frame.site.pages

    @router.post(GATE)
    def act_on_gate(
        request: Request,
        slug: str,
        gate: str,
        act: Text = "",
        seen: Text = "",
        reason: Text = "",
        person: Text = "",
        to: Text = "",
        for_copy: Text = "",
        after: Text = "",
    ) -> Response:
        gate, typed = gate_id(gate), Typed(act=act, reason=reason, person=person, to=to, copy=bool(for_copy))
        try:
            with suppress(Repeated):
                _perform(gateway, slug, gate, typed, by=session_of(request).operator, seen=seen, after=after)
        except HitlError as error:
            status, words = 409 if isinstance(error, Moved) else 503 if isinstance(error, Busy) else 422, str(error)
        except OSError as error:
            status, words = 503, f"The gateway cannot write its files: {error.strerror}. Mend that and try again."
        else:
            site.live_summaries.touch()
            return pages.redirect(*gate_segments(slug, gate), done=act)
        return gate_page(request, frame, slug, gate, typed=replace(typed, error=words), status_code=status)

    @router.post(GATE + "/review")
    def review(request: Request, slug: str, gate: str) -> Response:
        gate, session = gate_id(gate), session_of(request)
        me = session.operator
        snapshot = gateway.snapshot(slug, gate)
        state = snapshot.known_state(gate)
        round_ = state.open_round or outdated_round(state)
        if round_ is None or me.id not in seats(round_, snapshot.settings, gateway.now()):
            typed = Typed(error="This gate is not waiting for your answer.")
            return gate_page(request, frame, slug, gate, typed=typed, status_code=403)
        link = review_link(gateway, me.id, slug, gate, round_.number, session=session.link.token)
        return pages.redirect("r", link.token)
