"""For supervisors. It is open, so it names no client."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from gateway.web.site import Site


def _why(part: str) -> str:
    return "The folder of engagements cannot be read." if part == "folder" else f"The {part} has died or hangs."


def routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.api_route("/healthz", methods=["GET", "HEAD"])
    async def health() -> JSONResponse:
        alerts = site.live_summaries.alerts
        parts = {**site.parts(), "folder": "root" not in alerts, "state": "state" not in alerts}
        ready = all(parts.values())
        body = {
            "status": "ok" if ready else "failing",
            "parts": parts,
            "scanning": site.live_summaries.progress is not None,
            "rechecking": bool(site.live_summaries.unchecked),
            "why": [alerts["state"] if name == "state" else _why(name) for name, up in parts.items() if not up],
        }
        return JSONResponse(body, 200 if ready else 503, {"Cache-Control": "no-store"})

    return router
