"""Pinning the passkeys that people have made."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from gateway.errors import HitlError
from gateway.services.setup import passkeys
from gateway.web.board.bounds import narrows_itself
from gateway.web.board.frame import READ, Frame
from gateway.web.board.sessions import session_of

Text = Annotated[str, Form()]


def add_routes(router: APIRouter, frame: Frame) -> None:
    site = frame.site

    @router.api_route("/passkeys", methods=READ)
    @narrows_itself
    def show(request: Request, done: str = "") -> Response:
        version, keys = frame.version(request), frame.passkeys(session_of(request).operator)
        return frame.page(request, "passkeys", version=version, keys=keys, done=done)

    @router.post("/passkeys")
    @narrows_itself
    def act(request: Request, person: Text = "", fingerprint: Text = "", discard: Text = "") -> Response:
        me, owner = session_of(request).operator, site.gateway.settings.people.get(person)
        try:
            if me.bounded and not (owner and me.oversees(owner)):
                raise HitlError("That passkey is not on your board.", "Ask an operator who sees every engagement.")
            if discard:
                passkeys.discard(site.gateway, person, fingerprint)
            else:
                passkeys.pin(site.gateway, person, fingerprint)
        except HitlError as error:
            return site.pages.page("board/refused.html", status_code=409, title="Nothing was changed", text=str(error))
        site.live_summaries.touch()
        return site.pages.redirect("passkeys", done="discard" if discard else "pin")
