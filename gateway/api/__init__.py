from __future__ import annotations

from fastapi import FastAPI

from gateway.services.context import Gateway
from gateway.services.overview import Overview


def build_api(gateway: Gateway, overview: Overview) -> FastAPI:
    return FastAPI(openapi_url=None)
