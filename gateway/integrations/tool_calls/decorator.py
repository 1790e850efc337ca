"""`@gated`: a function that runs only as a person approved it."""

from __future__ import annotations

import asyncio
import functools
import hashlib
import inspect
import math
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, ParamSpec, TypeVar, cast

from gateway.core.request.arguments import BadCall, canonical_arguments
from gateway.core.request.call import FUNCTION
from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError, translated
from gateway.integrations.tool_calls.arguments import full_name, with_types
from gateway.integrations.tool_calls.closures import mark_of_captured
from gateway.integrations.tool_calls.earlier_calls import as_untyped_json, permit_if_recorded
from gateway.integrations.tool_calls.edits import edit_note, edited_arguments
from gateway.integrations.tool_calls.outcomes import failure_of, is_pause, report
from gateway.integrations.tool_calls.waiting import Waiting
from gateway.presentation.results import Permit

P = ParamSpec("P")
R = TypeVar("R")
_Text = str | Callable[..., str] | None


class _NotRun(Exception):
    def __init__(self, permit: Permit) -> None:
        super().__init__(permit)
        self.permit = permit


class Pending(_NotRun):
    """The function did not run, since nobody has decided yet. Make the same call again later."""


class Refused(_NotRun):
    """The function did not run, and will not under this id. `permit.next` says why."""


def _tell_the_model(result: Any, note: str) -> Any:
    """Put the note before a result that is text. Any other result has no place for it."""
    return f"{note}\n\n{result}" if isinstance(result, str) else result


def gated(
    client: Client,
    engagement: str,
    *,
    id: _Text = None,
    tool: str | None = None,
    title: _Text = None,
    summary: _Text = None,
    wait: bool | float = False,
    on_edit: Callable[[Any, str], Any] = _tell_the_model,
    expire_after: float | str | timedelta | None = None,
    requested_by: str | None = None,
    refs: Mapping[str, str] | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Run a function, sync or async, once for each approval of its exact arguments. Else raise `Pending` or `Refused`.

    `id` names the call: a template such as "refund-{order}", or a function of the same arguments, as `title` and
    `summary` are. Without one, equal arguments are the same call. `wait` is True to wait for the decision, or the most
    seconds to wait. `tool` is the name that policies match, and a bound method needs one that says which object it acts
    on. After a reviewer's edit, the caller gets what `on_edit` makes of the result and a note of the changes.
    """
    seconds = math.inf if wait is True else float(wait)

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature, names = inspect.signature(function), _Names.of(function, tool)

        def call_of(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()

            def text_of(option: str, given: _Text) -> str | None:
                if callable(given):
                    return given(*args, **kwargs) or ""
                return _filled_in(option, given, bound.arguments)

            beside: dict[str, Any] = {"expire_after": expire_after, "requested_by": requested_by, "refs": refs}
            beside |= {"title": text_of("title", title), "summary": text_of("summary", summary)}
            return _Call(client, engagement, function, names, bound, text_of("id", id), beside)

        if inspect.iscoroutinefunction(function):

            @functools.wraps(function)
            async def run_async(*args: P.args, **kwargs: P.kwargs) -> Any:
                call = call_of(args, kwargs)
                async with Waiting(call.take, seconds).async_outcome(call.look) as permit:
                    note = call.note_on(_required(permit))
                    try:
                        result = await call.run(permit)
                    except Exception as error:
                        await asyncio.to_thread(call.report_error, permit, error)
                        raise
                    await asyncio.to_thread(call.report_result, permit, result)
                return on_edit(result, note) if note else result

            return cast("Callable[P, R]", run_async)

        @functools.wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> Any:
            call = call_of(args, kwargs)
            permit = Waiting(call.take, seconds).outcome()
            note = call.note_on(_required(permit))
            try:
                result = call.run(permit)
            except Exception as error:
                call.report_error(permit, error)
                raise
            call.report_result(permit, result)
            return on_edit(result, note) if note else result

        return run

    return decorate


@dataclass
class _Call:
    """One use of a gated function."""

    client: Client
    engagement: str
    function: Callable[..., Any]
    names: _Names
    bound: inspect.BoundArguments
    given_id: str | None
    beside: dict[str, Any]
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        self.id = self._id_for(self.names.tool, _shown(self.names, self.bound.arguments))

    def look(self) -> Permit:
        return self._permit(take=False)

    def take(self) -> Permit:
        return self._permit(take=True)

    def note_on(self, permit: Permit) -> str:
        """Return the note of what the reviewer changed, or nothing."""
        return edit_note(_shown(self.names, self.bound.arguments), permit) if permit.edited else ""

    def run(self, permit: Permit) -> Any:
        """Call the function with the approved arguments."""
        self.bound.arguments.update(edited_arguments(self.bound.arguments, permit, self.function))
        return self.function(*self.bound.args, **self.bound.kwargs)

    def report_result(self, permit: Permit, result: object) -> None:
        """Report success, unless the function has only returned work that is yet to be done."""
        if not (inspect.isgenerator(result) or inspect.isasyncgen(result) or inspect.isawaitable(result)):
            report(self.client, self.engagement, permit.id)

    def report_error(self, permit: Permit, error: Exception) -> None:
        if not is_pause(error):
            report(self.client, self.engagement, permit.id, failure_of(error))

    def _permit(self, *, take: bool) -> Permit:
        # The arguments are read each time, so that a list that is changed during the wait does not pass as approved.
        shown = _shown(self.names, self.bound.arguments)
        for tool, args in _earlier_forms(self.names, self.bound.arguments):
            if args != shown:
                id = self._id_for(tool, args)
                earlier = permit_if_recorded(self.client, self.engagement, tool, args, id=id, key=self.key, take=take)
                if earlier is not None:
                    return earlier
        asking = {"id": self.id, "key": self.key, "take": take, "accept_edits": True, **self.beside}
        return self.client.permit(self.engagement, self.names.tool, shown, **asking)

    def _id_for(self, tool: str, args: str) -> str:
        if self.given_id is not None:
            return self.given_id
        return f"{tool}-{hashlib.sha256(args.encode()).hexdigest()[:32]}"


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
        return canonical_arguments({FUNCTION: _marked_name(names), **with_types(arguments)})


def _marked_name(names: _Names) -> str:
    mark = mark_of_captured(names.closure) if names.closure else ""
    return f"{names.function}#{mark}" if mark else names.function


def _earlier_forms(names: _Names, arguments: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return each tool, with the arguments, as which release 0.2.0 may have recorded this call."""
    try:
        args = canonical_arguments(as_untyped_json(arguments))
    except BadCall:
        return []
    return [(tool, args) for tool in names.earlier_tools]


def _filled_in(option: str, template: str | None, arguments: Mapping[str, Any]) -> str | None:
    if template is None:
        return None
    try:
        return template.format_map(arguments)
    except (LookupError, AttributeError, ValueError) as error:
        cure = f"Name only the function's parameters: {', '.join(arguments)}."
        raise GatewayError(f"The {option} `{template}` cannot be filled in: {error}.", cure) from None


def _required(permit: Permit) -> Permit:
    """Return the permit if it took the approval, and otherwise raise."""
    if permit.next in ("wait", "repair"):
        raise Pending(permit)
    if not permit:
        raise Refused(permit)
    return permit
