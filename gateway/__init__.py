"""Ask people for approvals, and take their decisions. Start from `Client.local` or `Client.remote`."""

# Every `hitl` command imports this file, so nothing is loaded until it is used; not even `typing`.
TYPE_CHECKING = False

__all__ = [
    "Artifact",
    "ArtifactComment",
    "Attachment",
    "CallStatus",
    "Calls",
    "Client",
    "EarlierRound",
    "Engagement",
    "Gate",
    "GateStatus",
    "GatewayError",
    "Pending",
    "Permit",
    "Phase",
    "Question",
    "Refused",
    "Repair",
    "Result",
    "gated",
]

if TYPE_CHECKING:
    from gateway.integrations.client import Client
    from gateway.integrations.errors import GatewayError
    from gateway.integrations.tool_calls.decorator import Pending, Refused, gated
    from gateway.presentation.results import (
        Artifact,
        ArtifactComment,
        Attachment,
        Calls,
        CallStatus,
        EarlierRound,
        Engagement,
        Gate,
        GateStatus,
        Permit,
        Phase,
        Question,
        Repair,
        Result,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        homes = {"Client": "integrations.client", "GatewayError": "integrations.errors"}
        homes |= dict.fromkeys(("Pending", "Refused", "gated"), "integrations.tool_calls.decorator")
        return getattr(import_module(f"gateway.{homes.get(name, 'presentation.results')}"), name)

    def __dir__():
        return __all__
