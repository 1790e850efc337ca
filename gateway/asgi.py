"""What the pages and the HTTP API both read from a request."""

from __future__ import annotations

from starlette.datastructures import Headers
from starlette.types import Message, Receive


def bearer(headers: Headers) -> str:
    """The secret, or nothing."""
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def declares_more(headers: Headers, most: int) -> bool:
    length = headers.get("content-length", "")
    return length.isdigit() and int(length) > most


def limited(receive: Receive, most: int, refusal: Exception) -> Receive:
    """For a body that declares no length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > most:
            raise refusal
        return message

    return counting
