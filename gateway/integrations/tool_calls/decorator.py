"""`@gated`: a function that runs only as a person approved it."""

from __future__ import annotations

import functools
import hashlib
import inspect
import math
import uuid
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, ParamSpec, TypeVar, cast

from gateway.core.calls.arguments import canonical_arguments
from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError, translated
from gateway.integrations.tool_calls.arguments import as_json
from gateway.integrations.tool_calls.waiting import Waiting
from gateway.services.orchestrator.results import Permit

P = ParamSpec("P")
R = TypeVar("R")


class _NotRun(Exception):
    def __init__(self, permit: Permit) -> None:
        super().__init__(permit)
        self.permit = permit


class Pending(_NotRun):
    """The function did not run, since nobody has decided yet. Make the same call again later."""


class Refused(_NotRun):
    """The function did not run, and will not under this id. `permit.next` says why."""


def gated(
    client: Client,
    engagement: str,
    *,
    id: str | Callable[..., str] | None = None,
    tool: str | None = None,
    wait: bool | float = False,
    expire_after: float | str | timedelta | None = None,
    requested_by: str | None = None,
    refs: Mapping[str, str] | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Run a function, sync or async, once for each approval of its exact arguments. Else raise `Pending` or `Refused`.

    `id` names the call: a template such as "refund-{order}", or a function of the same arguments. Without one, equal
    arguments are the same call. `wait` is True to wait for the decision, or the most seconds to wait.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature, name = inspect.signature(function), tool or function.__name__

        def waiting(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Waiting:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            call_id = id(*args, **kwargs) if callable(id) else _id(id, name, bound.arguments)
            key = uuid.uuid4().hex

            def ask() -> Permit:
                # Read for each look, so that a list that is changed during the wait does not pass as approved.
                shown = _canonical(bound.arguments)
                beside: dict[str, Any] = {"expire_after": expire_after, "requested_by": requested_by, "refs": refs}
                return client.permit(engagement, name, shown, id=call_id, key=key, **beside)

            return Waiting(ask, math.inf if wait is True else float(wait))

        if inspect.iscoroutinefunction(function):

            @functools.wraps(function)
            async def run_async(*args: P.args, **kwargs: P.kwargs) -> Any:
                _require(await waiting(args, kwargs).async_outcome())
                return await function(*args, **kwargs)

            return cast("Callable[P, R]", run_async)

        @functools.wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            _require(waiting(args, kwargs).outcome())
            return function(*args, **kwargs)

        return run

    return decorate


def _canonical(arguments: Mapping[str, Any]) -> str:
    with translated():
        return canonical_arguments(as_json(arguments))


def _id(template: str | None, tool: str, arguments: Mapping[str, Any]) -> str:
    if template is None:
        return f"{tool}-{hashlib.sha256(_canonical(arguments).encode()).hexdigest()[:32]}"
    try:
        return template.format_map(arguments)
    except (LookupError, AttributeError, ValueError) as error:
        cure = f"Name only the function's parameters: {', '.join(arguments)}."
        raise GatewayError(f"The id `{template}` cannot be filled in: {error}.", cure) from None


def _require(permit: Permit) -> None:
    if permit.next in ("wait", "repair"):
        raise Pending(permit)
    if not permit:
        raise Refused(permit)
