from __future__ import annotations

from fastapi import APIRouter

from gateway.web.site import Site


def routes(site: Site) -> APIRouter:
    return APIRouter()
