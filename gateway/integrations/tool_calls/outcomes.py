"""Putting on record how a call that was taken has ended."""

from __future__ import annotations

import logging

from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError
from gateway.presentation.results import Permit

_log = logging.getLogger(__name__)
# These go by name, since a gated function may run within a framework that the gateway does not import.
_PAUSES = {
    ("gateway", "Pending"),
    ("langgraph", "GraphBubbleUp"),
    ("pydantic_ai", "ApprovalRequired"),
    ("pydantic_ai", "CallDeferred"),
}


class EditRefused(ValueError):
    """The tool's own types do not take what the reviewer approved, so the tool did not run."""

    @classmethod
    def of(cls, permit: Permit) -> EditRefused:
        return cls(f"The tool does not take the reviewer's edit of {', '.join(permit.edited)}.")


def report(client: Client, engagement: str, id: str, failure: str = "") -> None:
    """Report success, or else the `failure`. A report that cannot be made is only logged, so it hides no result."""
    try:
        client.report(engagement, id, not failure, failure)
    except GatewayError as error:
        _log.warning("The outcome of the call %s is not on record. %s", id, error)


def is_pause(error: Exception) -> bool:
    """Say whether a tool raised this in order to wait for something, which is neither a success nor a failure."""
    return any((kind.__module__.partition(".")[0], kind.__name__) in _PAUSES for kind in type(error).__mro__)


def failure_of(error: Exception) -> str:
    """Return what the approver reads about an error. Its text is left out, since that may hold a secret."""
    return str(error) if isinstance(error, EditRefused) else type(error).__name__
