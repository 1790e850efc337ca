"""For supervisors. It is open, so it names no client."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from gateway.web.site import Site


def routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.api_route("/healthz", methods=["GET", "HEAD"])
    async def health() -> JSONResponse:
        parts = {**site.parts(), "folder": "root" not in site.live_summaries.alerts}
        ready = all(parts.values())
        body = {
            "status": "ok" if ready else "failing",
            "parts": parts,
            "scanning": site.live_summaries.progress is not None,
        }
        return JSONResponse(body, 200 if ready else 503, {"Cache-Control": "no-store"})

    return router
