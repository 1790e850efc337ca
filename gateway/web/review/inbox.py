"""A person's inbox: all that waits on them, each with their link to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from gateway.core.settings import Person
from gateway.services.access.links import LinkRefused, holder
from gateway.services.delivery.waiting import Waiting, changing_for, link_to_open_round, waiting_on
from gateway.store.state.links import Link
from gateway.web.cookies import cookie, cookie_name
from gateway.web.site import Site

PAGE_SIZE = 25
_COOKIE = "hitl_inbox"


@dataclass(frozen=True, slots=True, kw_only=True)
class Onward:
    """What else waits on the person whose answer a page shows."""

    count: int
    inbox: str = ""
    """The token of their inbox link, if this browser has opened it. A forwarded review link must lead no further."""
    next: Waiting | None = None
    next_token: str = ""
    sent: bool = False


def onward(site: Site, request: Request, link: Link) -> Onward:
    gateway, here = site.gateway, (link.engagement, link.gate)
    others = [one for one in _answerable(site, link.person) if (one.slug, one.gate.id) != here]
    token = request.cookies.get(cookie_name(_COOKIE, request, gateway.settings), "")
    try:
        inbox, _ = holder(gateway, gateway.links.by_token(token), "inbox")
    except LinkRefused:
        inbox = None
    if inbox is None or inbox.person != link.person:
        return Onward(count=len(others), sent="sent" in request.query_params)
    for one in others[:PAGE_SIZE]:
        if found := link_to_open_round(gateway, link.person, one.slug, one.gate.id):
            return Onward(count=len(others), inbox=inbox.token, next=one, next_token=found.token)
    return Onward(count=0, inbox=inbox.token)


def _answerable(site: Site, person: str) -> list[Waiting]:
    """One whose link was revoked would stay in the inbox for ever."""
    return [one for one in waiting_on(site.live_summaries, person) if person not in one.gate.cut_off]


def routes(site: Site, admitted: Callable[[str], Person]) -> APIRouter:
    """`admitted` gives the holder of a review link that still works, or raises `LinkRefused`."""
    router, gateway = APIRouter(), site.gateway

    @router.post("/r/{token}/inbox")
    def send_link(token: str) -> Response:
        person = admitted(token)
        site.delivery_service.inbox_links.send(person.id)
        return site.pages.redirect("r", token, sent=1)

    @router.api_route("/inbox/{token}", methods=["GET", "HEAD"])
    def inbox(request: Request, token: str, page: int = 1) -> Response:
        link, person = holder(gateway, gateway.links.by_token(token), "inbox")
        waiting = [*_answerable(site, person.id), *changing_for(site.live_summaries, person.id)]
        pages = max(1, -(-len(waiting) // PAGE_SIZE))
        # The last page goes as its requests are answered.
        page = min(max(page, 1), pages)
        shown = waiting[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        # The summaries follow an answer by a moment, so each is checked against its record.
        items = [
            (one, found)
            for one in shown
            if (found := link_to_open_round(gateway, person.id, one.slug, one.gate.id, changing=True))
        ]
        response = site.pages.page(
            "inbox/page.html",
            token=token,
            person=person,
            total=len(waiting) - len(shown) + len(items),
            page=page,
            pages=pages,
            items=items,
            name_of=gateway.settings.name_of,
            still_reading=site.live_summaries.progress is not None,
        )
        seconds = int((link.expires - gateway.now()).total_seconds())
        response.set_cookie(value=token, max_age=seconds, **cookie(_COOKIE, request, gateway.settings, "/r"))
        return response

    return router
