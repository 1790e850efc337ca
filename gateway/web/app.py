"""The web application: its routes, and what its errors look like."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from gateway.logs import log_event
from gateway.services.access.links import LinkRefused
from gateway.web import board, brand, enrolment, health, hooks
from gateway.web.guards import NO_SUCH_PAGE, Guards
from gateway.web.review import routes as review
from gateway.web.site import Site
from gateway.web.templating import static_router

API_PREFIX = "/api/v1"


def build_app(
    site: Site, *, api: ASGIApp, lifespan: Callable[[FastAPI], AbstractAsyncContextManager[None]] | None = None
) -> FastAPI:
    app = FastAPI(openapi_url=None, lifespan=lifespan, redirect_slashes=False)
    app.mount(API_PREFIX, api)
    for part in (review, enrolment, hooks, health, board, brand):
        app.include_router(part.routes(site))
    app.include_router(static_router)
    app.add_middleware(Guards, site=site, api_prefix=API_PREFIX)
    pages = site.pages
    pages.brand = lambda: site.gateway.settings.brand_of()

    @app.exception_handler(LinkRefused)
    async def refused(request: Request, error: LinkRefused) -> Response:
        firm = brand.of_link(site, request.path_params.get("token", ""))
        return pages.message(error.status, error.problem.message.rstrip("."), error.problem.cure, brand=firm)

    @app.exception_handler(HTTPException)
    async def http_error(request: Request, error: HTTPException) -> Response:
        if error.status_code == 404:
            request.scope[NO_SUCH_PAGE] = True
            return pages.message(404, "There is no such page", "Check that the address was copied whole.")
        response = pages.message(error.status_code, "That did not work", error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    @app.exception_handler(ClientDisconnect)
    async def malformed(_: Request, error: Exception) -> Response:
        return pages.message(422, "That did not work", "The address or the form was incomplete. Go back and try again.")

    @app.exception_handler(OSError)
    @app.exception_handler(sqlite3.Error)
    async def unavailable(_: Request, error: Exception) -> Response:
        log_event("storage failed", warning=True, cause=str(error))
        return pages.message(
            503, "This page is not available right now", "Nothing was recorded. Please try again soon."
        )

    return app
