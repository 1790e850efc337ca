"""Adopting all that an engagement offers, with one form."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from gateway.errors import HitlError
from gateway.services.audit.adopt import adopt_each
from gateway.services.audit.forget import checked_reason
from gateway.web.board.details import adoptable, offers_mark
from gateway.web.board.frame import Frame
from gateway.web.board.sessions import session_of

Text = Annotated[str, Form()]


def add_routes(router: APIRouter, frame: Frame) -> None:
    site, gateway = frame.site, frame.site.gateway

    def refused(status_code: int, title: str, text: str) -> Response:
        return site.pages.page("board/refused.html", status_code=status_code, title=title, text=text)

    @router.post("/e/{slug}/adopt")
    def adopt_all(request: Request, slug: str, seen: Text = "", reason: Text = "", for_copy: Text = "") -> Response:
        snapshot = gateway.snapshot(slug, cached_hashes=False)
        offers = adoptable(snapshot)
        # A second press finds nothing left.
        if offers and offers_mark(snapshot, offers) != seen:
            text = "The engagement changed after the form was shown. Go back, reload the page, and look again."
            return refused(409, "Nothing was adopted", text)
        try:
            reason = checked_reason(reason)
            digests = {offer.gate: snapshot.state(offer.gate).request.digest for offer in offers}
            by = session_of(request).operator
            _, failed = adopt_each(gateway, slug, digests, by=by, reason=reason, via="board", copy=bool(for_copy))
        except HitlError as error:
            return refused(422, "Nothing was adopted", str(error))
        except OSError as error:
            return refused(503, "Not all was adopted", f"The gateway cannot write its files: {error.strerror}.")

        site.live_summaries.touch()
        if failed:
            return refused(409, "Not all was adopted", " ".join(map(str, failed.values())))
        return site.pages.redirect("e", slug, done="adopt")
