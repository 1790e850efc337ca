"""A brand's colour and logo, each under an address that says nothing but its content."""

from __future__ import annotations

import re

from fastapi import APIRouter, HTTPException, Response

from gateway.core.settings.brand import Brand
from gateway.presentation.colors import readable
from gateway.store.logo import logo_at
from gateway.web.site import Site

_HEADERS = {
    # An SVG that is opened by itself runs no script and loads nothing.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "private, max-age=86400",
}


def _stylesheet(color: str) -> str:
    light, dark = readable(color), readable(color, dark=True)
    return (
        f":root {{ --accent: {light}; --ink: {light}; }}\n"
        f"@media screen and (prefers-color-scheme: dark) {{ :root {{ --accent: {dark}; --ink: {dark}; }} }}\n"
        f".topbar {{ border-top: 4px solid {color}; }}\n"
    )


def of_link(site: Site, token: str) -> Brand:
    """For a page that says why a link does not work."""
    link, settings = site.gateway.links.by_token(token), site.gateway.settings
    return settings.brand_at(link.engagement, link.gate) if link else settings.brand_of()


def routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.api_route("/static/brand/{color}.css", methods=["GET", "HEAD"])
    def stylesheet(color: str) -> Response:
        if not re.fullmatch(r"[0-9a-f]{6}", color):
            raise HTTPException(404)
        return Response(_stylesheet(f"#{color}"), headers=_HEADERS, media_type="text/css")

    @router.api_route("/static/brand/logo-{name}", methods=["GET", "HEAD"])
    def logo(name: str) -> Response:
        for found in map(logo_at, site.gateway.settings.logos):
            if found and found.name == name:
                return Response(found.content, headers=_HEADERS, media_type=found.media_type)
        raise HTTPException(404)

    return router
