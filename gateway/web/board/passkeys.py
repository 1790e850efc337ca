"""Pinning the passkeys that people have made."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from gateway.core.errors import HitlError
from gateway.services.access import passkeys
from gateway.web.board.frame import READ, Frame

Text = Annotated[str, Form()]


def add_routes(router: APIRouter, frame: Frame) -> None:
    site = frame.site

    @router.api_route("/passkeys", methods=READ)
    def show(request: Request, done: str = "") -> Response:
        version = frame.version()
        return frame.page(request, "passkeys", version=version, keys=passkeys.listed(site.gateway), done=done)

    @router.post("/passkeys")
    def act(person: Text = "", fingerprint: Text = "", discard: Text = "") -> Response:
        try:
            if discard:
                passkeys.discard(site.gateway, person, fingerprint)
            else:
                passkeys.pin(site.gateway, person, fingerprint)
        except HitlError as error:
            return site.pages.page("board/refused.html", status_code=409, title="Nothing was changed", text=str(error))
        site.live_summaries.touch()
        return site.pages.redirect("passkeys", done="discard" if discard else "pin")
