"""`@gated`: a function that runs only as a person approved it."""

from __future__ import annotations

import functools
import hashlib
import inspect
import math
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, ParamSpec, TypeVar, cast

from gateway.core.request.arguments import BadCall, canonical_arguments
from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError, translated
from gateway.integrations.tool_calls.arguments import as_json, as_untyped_json, full_name
from gateway.integrations.tool_calls.closures import mark_of_captured
from gateway.integrations.tool_calls.earlier_calls import permit_if_recorded
from gateway.integrations.tool_calls.waiting import Waiting
from gateway.presentation.results import Permit

P = ParamSpec("P")
R = TypeVar("R")
_FUNCTION = "@function"
"""The argument that says which function would run. No parameter has such a name."""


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
    arguments are the same call. `wait` is True to wait for the decision, or the most seconds to wait. `tool` is the
    name that policies match, and a bound method needs one that says which object it acts on.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature, names = inspect.signature(function), _Names.of(function, tool)

        def waiting(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Waiting:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            given_id = id(*args, **kwargs) if callable(id) else _filled_in(id, bound.arguments)
            call_id = given_id if id is not None else _derived_id(names.tool, _shown(names, bound.arguments))
            key = uuid.uuid4().hex

            def ask() -> Permit:
                # Read for each look, so that a list that is changed during the wait does not pass as approved.
                for name, untyped in _earlier_forms(names, bound.arguments):
                    earlier_id = given_id if id is not None else _derived_id(name, untyped)
                    earlier = permit_if_recorded(client, engagement, name, untyped, id=earlier_id, key=key)
                    if earlier is not None:
                        return earlier
                shown = _shown(names, bound.arguments)
                beside: dict[str, Any] = {"expire_after": expire_after, "requested_by": requested_by, "refs": refs}
                return client.permit(engagement, names.tool, shown, id=call_id, key=key, **beside)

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


@dataclass(frozen=True)
class _Names:
    """What a gated function is called."""

    tool: str
    function: str
    """With its module and class, so that two functions of one name are told apart."""
    earlier_tools: tuple[str, ...]
    """The tools under which release 0.2.0 may have recorded its calls."""
    closure: Callable[..., Any] | None = None
    """The function, unless the caller has said with `tool=` what it acts on."""

    @classmethod
    def of(cls, function: Callable[..., Any], tool: str | None) -> _Names:
        """Raise `GatewayError` if `tool` is needed and missing."""
        own_name: str = getattr(function, "__name__", "")
        if _name_says_what_runs(function):
            return cls(tool or own_name, full_name(function), (tool or own_name,), None if tool else function)
        if not tool:
            raise GatewayError(
                f"`{full_name(function)}` needs its own `tool=`, because its name does not say what it acts on.",
                f'Give a name that your policy matches, such as tool="{own_name.strip("<>") or "drop"}-staging".',
            )
        return cls(tool, full_name(function), (tool, own_name) if own_name not in ("", tool) else (tool,))


def _name_says_what_runs(function: Callable[..., Any]) -> bool:
    """Return False for a bound method, a lambda, a partial or a callable object, also behind another decorator."""
    inner = inspect.unwrap(function, stop=inspect.ismethod)
    owner = getattr(inner, "__self__", None)
    is_bound = owner is not None and not inspect.ismodule(owner)
    return not is_bound and getattr(inner, "__name__", "<lambda>") != "<lambda>"


def _shown(names: _Names, arguments: Mapping[str, Any]) -> str:
    with translated():
        typed = {name: as_json(value, 1) for name, value in arguments.items()}
        mark = mark_of_captured(names.closure) if names.closure else ""
        return canonical_arguments({_FUNCTION: f"{names.function}#{mark}" if mark else names.function, **typed})


def _earlier_forms(names: _Names, arguments: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return each tool, with the arguments, as which release 0.2.0 may have recorded this call."""
    try:
        untyped = canonical_arguments(as_untyped_json(arguments))
    except BadCall:
        return []
    return [(tool, untyped) for tool in names.earlier_tools]


def _derived_id(tool: str, arguments: str) -> str:
    return f"{tool}-{hashlib.sha256(arguments.encode()).hexdigest()[:32]}"


def _filled_in(template: str | None, arguments: Mapping[str, Any]) -> str:
    if template is None:
        return ""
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
