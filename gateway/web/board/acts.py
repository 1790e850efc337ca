"""What an operator does from the board."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from gateway.core.errors import HitlError
from gateway.core.gate.state import GateState
from gateway.core.gate.voting import seats
from gateway.core.settings import Person
from gateway.services import operate
from gateway.services.access.links import review_link
from gateway.services.context import Gateway
from gateway.store.files import Busy
from gateway.web.board.details import Typed, gate_page, seen_mark
from gateway.web.board.frame import GATE, Frame, gate_id, gate_segments
from gateway.web.board.sessions import session_of

Text = Annotated[str, Form()]


class Moved(HitlError):
    """The gate is no longer as the form showed it."""


def _perform(gateway: Gateway, slug: str, gate: str, typed: Typed, *, by: Person, seen: str) -> None:
    def guard(state: GateState) -> None:
        if seen_mark(state) != seen:
            raise Moved("This gate changed after the form was shown.", "Check how it stands now, then send it again.")

    signed: dict[str, Any] = {"by": by, "reason": typed.reason, "guard": guard}
    match typed.act:
        case "remind":
            operate.remind(gateway, slug, gate, person=typed.person or None, **signed)
        case "reassign":
            operate.reassign(gateway, slug, gate, old=typed.person or None, new=typed.to, **signed)
        case "revoke":
            operate.revoke(gateway, slug, gate, person=typed.person, **signed)
        case "dismiss":
            operate.dismiss(gateway, slug, gate, **signed)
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
    ) -> Response:
        gate, typed = gate_id(gate), Typed(act=act, reason=reason, person=person, to=to)
        try:
            _perform(gateway, slug, gate, typed, by=session_of(request).operator, seen=seen)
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
        gate, me, snapshot = gate_id(gate), session_of(request).operator, gateway.snapshot(slug)
        round_ = snapshot.known_state(gate).open_round
        if round_ is None or me.id not in seats(round_, snapshot.settings, gateway.now()):
            typed = Typed(error="This gate is not waiting for your answer.")
            return gate_page(request, frame, slug, gate, typed=typed, status_code=403)
        return pages.redirect("r", review_link(gateway, me.id, slug, gate, round_.number).token)

    @router.post("/resend")
    def resend(delivery: Text = "", slug: Text = "", gate: Text = "") -> Response:
        try:
            site.delivery_service.resend(delivery)
        except HitlError as error:
            return pages.page("board/refused.html", status_code=409, title="That was not sent again", text=str(error))
        return pages.redirect(*(gate_segments(slug, gate) if slug and gate else ()), done="resend")
