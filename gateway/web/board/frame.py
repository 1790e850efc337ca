"""What the board's pages share: their addresses, their version, and what a refusal looks like."""

from __future__ import annotations

import hashlib
import re
import secrets
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from gateway.core.settings import Person
from gateway.errors import NotFound
from gateway.services.audit import forget
from gateway.services.setup.passkeys import Listed, listed
from gateway.web.board.access import access_url
from gateway.web.board.sessions import SignedOut, session_of
from gateway.web.site import Site
from gateway.web.templating import ACCESS_URL, Pages

READ = ["GET", "HEAD"]
GATE = "/e/{slug}/g/{gate}"
_ASK_ANOTHER = "An operator who sees every engagement can read why. So can whoever reads the log or runs `hitl doctor`."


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

    def version(self, request: Request) -> str:
        """Of this operator's board. Read it before what a page shows. It never repeats after a restart."""
        # A stream outlasts changes to the settings.
        me = self.site.gateway.settings.person(session_of(request).operator.id)
        return f"{self._run}-{self.site.live_summaries.version_among(me.covers) if me else 0}"

    def passkeys(self, me: Person) -> list[Listed]:
        """A passkey counts wherever its owner is asked, so it is only for an operator who has all of that."""
        people = self.site.gateway.settings.people
        overseen = {person.id for person in people.values() if me.oversees(person)}
        return [other for other in listed(self.site.gateway) if other.person in overseen]

    def finished(self, me: Person) -> list[str]:
        return [*filter(me.covers, forget.finished(self.site.gateway.settings))]

    def _alerts(self, me: Person) -> list[str]:
        """Their words may name any client or person."""
        alerts = [*self.site.live_summaries.alerts.values(), *map(str, self.site.gateway.settings.unknown_names)]
        return [_ASK_ANOTHER] if alerts and me.bounded else alerts

    def gate_url(self, slug: str, gate: str, *below: object, **query: object) -> str:
        return self.site.pages.url(*gate_segments(slug, gate), *below, **query)

    def page(self, request: Request, template: str, *, version: str, **context: Any) -> Response:
        me = session_of(request).operator
        return self.site.pages.page(
            f"board/{template}.html",
            version=version,
            me=me,
            name_of=self.site.gateway.settings.name_of,
            alerts=self._alerts(me),
            gate_url=self.gate_url,
            row_id=row_id,
            proposed_passkeys=template == "home" and any(passkey.made for passkey in self.passkeys(me)),
            finished=lambda: self.finished(me),
            **context,
        )


def explaining_route(pages: Pages) -> type[APIRoute]:
    """Returns the class of the routes behind the sign-in, whose every page empties when that ends."""

    class ExplainingRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def explained(request: Request) -> Response:
                before = ACCESS_URL.set(partial(access_url, pages, request))
                try:
                    return await handle(request)
                except SignedOut:
                    return pages.page("board/signin.html", status_code=401, title="Sign in to see the board", out=True)
                except NotFound as error:
                    text = error.problem.message
                    return pages.page("board/refused.html", status_code=404, title="That is not here", text=text)
                finally:
                    ACCESS_URL.reset(before)

            return explained

    return ExplainingRoute
