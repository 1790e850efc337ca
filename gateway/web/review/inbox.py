"""A person's inbox: all that waits on them, each with their link to it."""

from __future__ import annotations

from fastapi import APIRouter, Response

from gateway.services.access.links import holder
from gateway.services.delivery.waiting import link_to_open_round, waiting_on
from gateway.web.site import Site

PAGE_SIZE = 25


def routes(site: Site) -> APIRouter:
    router, gateway = APIRouter(), site.gateway

    @router.api_route("/inbox/{token}", methods=["GET", "HEAD"])
    def inbox(token: str, page: int = 1) -> Response:
        _, person = holder(gateway, gateway.links.by_token(token), "inbox")
        waiting = waiting_on(site.live_summaries, person.id)
        pages = max(1, -(-len(waiting) // PAGE_SIZE))
        # The last page goes as its requests are answered.
        page = min(max(page, 1), pages)
        shown = waiting[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        return site.pages.page(
            "inbox/page.html",
            token=token,
            person=person,
            total=len(waiting),
            page=page,
            pages=pages,
            items=[(one, link_to_open_round(gateway, person.id, one.slug, one.gate.id)) for one in shown],
            name_of=gateway.settings.name_of,
            still_reading=site.live_summaries.progress is not None,
        )

    return router
