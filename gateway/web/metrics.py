"""Prometheus metrics. They name no client and no person."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector

from gateway.asgi import bearer
from gateway.services.access.tokens import authenticate
from gateway.web.site import Site

_NO_STORE = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class _Figures(Collector):
    site: Site

    def collect(self) -> Iterator[Metric]:
        live_summaries, now = self.site.live_summaries, self.site.gateway.now()
        summaries = live_summaries.all()
        gates = [gate for summary in summaries for gate in summary.open_gates]
        oldest = min((gate.since for gate in gates if gate.since), default=now)
        for name, meaning, value in (
            ("engagements", "Engagements that have been read.", len(summaries)),
            ("open_gates", "Gates that are halted with no decision.", len(gates)),
            ("oldest_wait_seconds", "Age of the oldest open round.", max(0, (now - oldest).total_seconds())),
            ("problems", "Problems in engagements.", sum(len(summary.problems) for summary in summaries)),
            ("alerts", "Things that are wrong with the gateway itself.", len(live_summaries.alerts)),
            ("scanning", "1 until the first scan is complete.", live_summaries.progress is not None),
        ):
            yield GaugeMetricFamily(f"hitl_{name}", meaning, value)

        # A gauge, since a delivery moves from one outcome to another.
        deliveries = GaugeMetricFamily("hitl_deliveries", "Deliveries in the ledger.", labels=["channel", "outcome"])
        for labels, count in sorted(self.site.delivery_service.outcomes().items()):
            deliveries.add_metric(labels, count)
        yield deliveries

        parts = GaugeMetricFamily("hitl_part_up", "1 while a background part is running.", labels=["part"])
        for part, running in self.site.parts().items():
            parts.add_metric([part], running)
        yield parts


def routes(site: Site, *, signed_in: Callable[[Request], bool]) -> APIRouter:
    router = APIRouter()

    @router.api_route("/metrics", methods=["GET", "HEAD"])
    def metrics(request: Request) -> Response:
        token = authenticate(site.gateway, secret) if (secret := bearer(request.headers)) else None
        if (token and token.metrics) or signed_in(request):
            return Response(generate_latest(_Figures(site)), headers=_NO_STORE, media_type=CONTENT_TYPE_PLAIN_0_0_4)
        words = (
            "This needs a sign-in to the whole board, or a bearer token made with `hitl token create NAME --metrics`.\n"
        )
        return PlainTextResponse(words, 403 if token else 401, {**_NO_STORE, "WWW-Authenticate": "Bearer"})

    return router
