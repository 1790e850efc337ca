"""What an operator's `engagements` leave of the board. Every route behind the sign-in passes `require_within`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from fastapi import HTTPException, Request

from gateway.errors import NotFound
from gateway.web.board.sessions import session_of

Endpoint = TypeVar("Endpoint", bound=Callable[..., object])
_MARK = "narrows_itself"


def narrows_itself(endpoint: Endpoint) -> Endpoint:
    """Marks a route that is about no one engagement, and leaves out whatever its operator may not see."""
    setattr(endpoint, _MARK, True)
    return endpoint


def require_within(request: Request) -> None:
    """A route with a `slug` needs that engagement. Any other needs them all, unless it narrows itself."""
    operator = session_of(request).operator
    if (slug := request.path_params.get("slug")) is not None:
        if not operator.covers(slug):
            # The same whether or not it exists.
            raise NotFound(f"There is no engagement `{slug}` on your board.")
    elif operator.bounded and not hasattr(request.scope["endpoint"], _MARK):
        raise HTTPException(403, "This page is for operators who see every engagement.")
