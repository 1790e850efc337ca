"""Sending failed messages again, and going back to the view that the button was on."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from gateway.core.settings import Person
from gateway.errors import HitlError
from gateway.services.monitoring.call_history import PastCalls
from gateway.web.board.bounds import narrows_itself
from gateway.web.board.frame import Frame, gate_segments
from gateway.web.board.home import failures_among
from gateway.web.board.index import Index
from gateway.web.board.sessions import session_of

Text = Annotated[str, Form()]


@dataclass(frozen=True, slots=True)
class Place:
    """A gate's page, an engagement's page, or a view of the board."""

    slug: str
    gate: str
    view: str
    q: str
    page: str


def _place(slug: Text = "", gate: Text = "", view: Text = "", q: Text = "", page: Text = "") -> Place:
    return Place(slug, gate, view, q.strip()[:200], page if page.isdecimal() else "")


def add_routes(router: APIRouter, frame: Frame, index: Index) -> None:
    pages, service = frame.site.pages, frame.site.delivery_service

    def back(to: Place, done: str) -> Response:
        segments = () if not to.slug else gate_segments(to.slug, to.gate) if to.gate else ("e", to.slug)
        return pages.redirect(*segments, view=to.view, q=to.q, page=to.page, done=done)

    @router.post("/resend")
    @narrows_itself
    def resend(
        request: Request, place: Annotated[Place, Depends(_place)], delivery: Text = "", every: Text = ""
    ) -> Response:
        me = session_of(request).operator
        if every:
            return resend_all(place, me)
        try:
            service.resend(delivery, me.covers)
        except HitlError as error:
            return pages.page("board/refused.html", status_code=409, title="That was not sent again", text=str(error))
        return back(place, "resend")

    def resend_all(place: Place, me: Person) -> Response:
        """All that the view lists, on any of its pages."""
        failures = service.failures()
        with index.found(place.q, me, PastCalls()) as lists:
            failures = failures_among(failures, lists, place.q, me)
        for delivery in failures:
            if delivery.can_resend and place.slug in ("", delivery.engagement):
                # Its request may have been settled since it was listed.
                with suppress(HitlError):
                    service.resend(delivery.id)
        return back(place, "resend_all")
