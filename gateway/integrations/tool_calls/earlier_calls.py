"""Finding a call that release 0.2.0 recorded, when it bound less than the adapters do now."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gateway.core import limits
from gateway.core.check.judge_call import MISMATCH
from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError
from gateway.integrations.tool_calls.arguments import content_of
from gateway.presentation.results import Permit


def permit_if_recorded(
    client: Client,
    engagement: str,
    tool: str,
    args: Mapping[str, Any] | str,
    *,
    id: str,
    key: str | None = None,
    take: bool = True,
) -> Permit | None:
    """Act as `permit` does if exactly this call is on record. Otherwise ask nobody, and return None.

    An adapter must never record a new call in a form that it looks for here, or the looser form would answer for it.
    """
    try:
        permit = client.permit(engagement, tool, args, id=id, key=key, take=take, ask=False)
    except GatewayError as error:
        if error.kind == "not_found":
            return None
        raise
    return None if permit.status == MISMATCH else permit


def as_untyped_json(value: object, depth: int = 0) -> object:
    """Return the value as release 0.2.0 recorded it, without the names of types."""
    if depth > limits.CALL_DEPTH:
        return value
    return content_of(value, lambda item: as_untyped_json(item, depth + 1))
