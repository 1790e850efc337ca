"""What the board's pages share: their addresses, their version, and what a refusal looks like."""

from __future__ import annotations

import hashlib
import re
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from gateway.core.errors import NotFound
from gateway.services.access.passkeys import listed
from gateway.services.audit import forget
from gateway.web.board.sessions import SignedOut, session_of
from gateway.web.site import Site
from gateway.web.templating import Pages

READ = ["GET", "HEAD"]
GATE = "/e/{slug}/g/{gate}"


def gate_segments(slug: str, gate: str) -> tuple[str, ...]:
    """Proxies decode `%2F` and browsers resolve `..`, so those take an escape that both leave alone."""
    return "e", slug, "g", re.sub(r"[~/\\]|^\.(?=\.?\Z)", lambda found: f"~{ord(found[0]):02X}", gate)


def gate_id(segment: str) -> str:
    return re.sub("~(7E|2F|5C|2E)", lambda found: chr(int(found[1], 16)), segment)


def row_id(*parts: object) -> str:
    """An element id that stays with its row, so that an update moves the row instead of rewriting it."""
    return "r" + hashlib.blake2s(ascii(parts).encode(), digest_size=6).hexdigest()


class Frame:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._run = secrets.token_hex(4)

    def version(self, number: int | None = None) -> str:
        """Read it before what a page shows. It never repeats after a restart."""
        return f"{self._run}-{self.site.live_summaries.version if number is None else number}"

    def gate_url(self, slug: str, gate: str, *below: object, **query: object) -> str:
        return self.site.pages.url(*gate_segments(slug, gate), *below, **query)

    def page(self, request: Request, template: str, *, version: str, **context: Any) -> Response:
        return self.site.pages.page(
            f"board/{template}.html",
            version=version,
            me=session_of(request).operator,
            name_of=self.site.gateway.settings.name_of,
            alerts=list(self.site.live_summaries.alerts.values()),
            gate_url=self.gate_url,
            row_id=row_id,
            proposed_passkeys=template == "home" and any(one.made for one in listed(self.site.gateway)),
            finished=lambda: forget.finished(self.site.gateway.settings),
            **context,
        )


def explaining_route(pages: Pages) -> type[APIRoute]:
    class ExplainingRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def explained(request: Request) -> Response:
                try:
                    return await handle(request)
                except SignedOut:
                    return pages.page("board/signin.html", status_code=401, title="Sign in to see the board")
                except NotFound as error:
                    text = error.problem.message
                    return pages.page("board/refused.html", status_code=404, title="That is not here", text=text)

            return explained

    return ExplainingRoute
