"""An operator's reply to a reviewer's question."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from gateway.errors import HitlError
from gateway.services.operator_replies import reply_as
from gateway.store.files import Busy
from gateway.web.board.details import Typed, gate_page
from gateway.web.board.frame import GATE, Frame, gate_id, gate_segments
from gateway.web.board.sessions import session_of

Text = Annotated[str, Form()]


def add_routes(router: APIRouter, frame: Frame) -> None:
    site = frame.site

    @router.post(GATE + "/reply")
    def reply(request: Request, slug: str, gate: str, question: Text = "", text: Text = "") -> Response:
        gate = gate_id(gate)
        try:
            reply_as(site.gateway, slug, gate, text, question or None, by=session_of(request).operator)
        except HitlError as error:
            status, words = 503 if isinstance(error, Busy) else 422, str(error)
        except OSError as error:
            status, words = 503, f"The gateway cannot write its files: {error.strerror}. Mend that and try again."
        else:
            site.live_summaries.touch()
            return site.pages.redirect(*gate_segments(slug, gate), done="reply")
        return gate_page(request, frame, slug, gate, typed=Typed(reason=text, error=words), status_code=status)
