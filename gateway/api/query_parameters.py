"""Refusing a query parameter that the API's own OpenAPI description does not give for the call."""

import asyncio

from fastapi import Request

from gateway.api.errors import Refusal
from gateway.text import suggestion


async def refuse_unknown_parameters(request: Request) -> None:
    """Left unread, a misspelt `gate` would get the answer for the whole engagement."""
    if not request.query_params:
        return
    # FastAPI keeps the description, but making it the first time would hold up the event loop.
    description = request.app.openapi_schema or await asyncio.to_thread(request.app.openapi)
    operation = description["paths"][request.scope["route"].path_format][request.method.lower()]
    known = [parameter["name"] for parameter in operation.get("parameters", ()) if parameter["in"] == "query"]
    for name in request.query_params:
        if name not in known:
            raise Refusal(422, f"There is no query parameter `{name[:100]}`.", suggestion(name, known, "parameters"))
