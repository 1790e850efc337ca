"""The board itself: the top of each list, or one list a page at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from fastapi import APIRouter, Request, Response

from gateway.core.settings import Person
from gateway.services.delivery import Delivery
from gateway.services.monitoring.call_history import PastCalls
from gateway.services.monitoring.summary import GateBrief
from gateway.web.board.bounds import narrows_itself
from gateway.web.board.frame import READ, Frame
from gateway.web.board.index import Index, Item, Lists
from gateway.web.board.sessions import session_of
from gateway.web.board.turnaround import turnaround
from gateway.web.templating import PAGE_HEADERS

PAGE = 25
_AT_A_GLANCE = {"attention": 4, "waiting": 6, "engagements": 9, "decisions": 6}
_VIEWS = (*_AT_A_GLANCE, "turnaround")
_PEOPLE = 8


@dataclass(frozen=True, slots=True)
class Query:
    view: str
    q: str
    person: str
    state: str


@dataclass(frozen=True, slots=True)
class Slice:
    rows: Sequence[Any]
    total: int
    page: int
    pages: int


@dataclass(slots=True)
class Load:
    """What waits on one person."""

    person: str
    since: datetime
    count: int = 0


def _slice(rows: Sequence[Any], size: int, page: int) -> Slice:
    pages = max(1, -(-len(rows) // size))
    page = min(max(page, 1), pages)
    return Slice(rows[(page - 1) * size : page * size], len(rows), page, pages)


def _loads(waiting: Sequence[Item[GateBrief]]) -> dict[str, Load]:
    """Longest wait first."""
    loads: dict[str, Load] = {}
    for item in waiting:
        for seat in item.part.seats:
            if not seat.covered:
                since = item.part.turns[seat.person]
                load = loads.setdefault(seat.person, Load(seat.person, since))
                load.since, load.count = min(load.since, since), load.count + 1
    return {load.person: load for load in sorted(loads.values(), key=lambda load: load.since)}


def failures_among(failures: list[Delivery], lists: Lists, search: str, me: Person) -> list[Delivery]:
    if me.bounded:
        failures = [delivery for delivery in failures if me.covers(delivery.engagement)]
    if not search:
        return failures
    slugs = {item.summary.slug for item in lists.engagements}
    return [delivery for delivery in failures if delivery.engagement in slugs]


def _waits_on(gate: GateBrief, person: str) -> bool:
    return any(seat.person == person and not seat.covered for seat in gate.seats)


def add_routes(router: APIRouter, frame: Frame, index: Index) -> None:
    site = frame.site

    @lru_cache(maxsize=1)
    def failures_at(version: int, minute: int) -> list[Delivery]:
        """A wrong credential fails every message at once. Old failures also drop out with time alone."""
        return site.delivery_service.failures()

    @router.api_route("/", methods=READ)
    @narrows_itself
    def board(
        request: Request, view: str = "", q: str = "", person: str = "", state: str = "", page: int = 1, done: str = ""
    ) -> Response:
        view = view if view in _VIEWS else "waiting" if person else "engagements" if state else ""
        query = Query(view, q.strip()[:200], person * (view == "waiting"), state * (view == "engagements"))
        version, me = frame.version(request), session_of(request).operator
        failures = failures_at(site.live_summaries.version, int(site.gateway.now().timestamp() // 60))
        past = index.past_calls(me) if query.q or view == "turnaround" else PastCalls()
        with index.found(query.q, me, past) as lists:
            failures = failures_among(failures, lists, query.q, me)
            rows: dict[str, Sequence[Any]] = {
                "attention": [*lists.attention, *failures],
                "waiting": lists.waiting,
                "engagements": lists.engagements,
                "decisions": lists.decisions,
            }
            counts = {name: len(found) for name, found in rows.items()}
            counts["calls"] = sum(bool(item.part.tool) for item in lists.waiting)
            loads = _loads(lists.waiting)
            oldest = lists.waiting[0].part.since if lists.waiting else None
            standings = Counter(item.part for item in lists.engagements) if view == "engagements" else {}
            if query.person:
                rows["waiting"] = [item for item in lists.waiting if _waits_on(item.part, query.person)]
            if query.state:
                rows["engagements"] = [item for item in lists.engagements if item.part == query.state]
            charted = [item.summary for item in lists.engagements] if view == "turnaround" else []
            if view == "turnaround":
                shown = {}
            elif view:
                shown = {view: _slice(rows[view], PAGE, page)}
            else:
                # Neither kind of trouble may push the other out of sight.
                rows["attention"] = [*failures[:2], *lists.attention, *failures[2:]]
                shown = {name: _slice(rows[name], size, 1) for name, size in _AT_A_GLANCE.items()}
        return frame.page(
            request,
            "home",
            version=version,
            query=query,
            link=lambda **changes: site.pages.url(**{**asdict(query), **changes}),
            shown=shown,
            counts=counts,
            loads=loads,
            busiest=list(loads.values())[: PAGE if view else _PEOPLE],
            oldest=oldest,
            standings=standings,
            summary_of=site.live_summaries.get,
            progress=site.live_summaries.progress and ((0, 0) if me.bounded else site.live_summaries.progress),
            folder=site.gateway.settings.engagements,
            done=done,
            turnaround=turnaround(charted, past, site.gateway.settings),
            calls_unread=not past.complete,
            resendable=sum(delivery.can_resend for delivery in failures),
            back={"view": view, "q": query.q, "page": page if page > 1 else ""},
        )

    @router.api_route("/turnaround.csv", methods=READ)
    @narrows_itself
    def turnaround_csv(request: Request, q: str = "") -> Response:
        me = session_of(request).operator
        past = index.past_calls(me)
        if site.live_summaries.progress or not past.complete:
            text = "The gateway is still reading the engagements. Try again in a moment."
            return site.pages.page("board/refused.html", status_code=503, title="Not ready yet", text=text)
        with index.found(q[:200], me, past) as lists:
            summaries = [item.summary for item in lists.engagements]
        # The mark tells Excel that it is UTF-8.
        body = turnaround(summaries, past, site.gateway.settings).csv().encode("utf-8-sig", "replace")
        headers = {**PAGE_HEADERS, "Content-Disposition": 'attachment; filename="turnaround.csv"'}
        return Response(body, headers=headers, media_type="text/csv")
