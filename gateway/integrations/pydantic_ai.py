"""Pydantic AI: its approval pauses ask people, and an approved call runs once."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from gateway.integrations.client import Client
from gateway.integrations.errors import missing_extra
from gateway.integrations.tool_calls.arguments import with_types
from gateway.integrations.tool_calls.earlier_calls import as_untyped_json
from gateway.integrations.tool_calls.edits import edit_note, edited_arguments, require_same
from gateway.integrations.tool_calls.outcomes import EditRefused, failure_of, is_pause
from gateway.integrations.tool_calls.pauses import NOT_ASKED, Approvals, PausedCall, Words, ticket_for
from gateway.integrations.tool_calls.saved_runs import ENDED, Pause, Progress, drive, new_id
from gateway.integrations.tool_calls.waiting import uninterrupted
from gateway.presentation.results import Permit

try:
    from pydantic_ai import (
        Agent,
        DeferredToolRequests,
        DeferredToolResults,
        ModelRetry,
        RunContext,
        ToolDefinition,
        ToolDenied,
    )
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, WrapToolExecuteHandler
    from pydantic_ai.messages import ModelMessagesTypeAdapter, ToolCallPart, UserContent
except ModuleNotFoundError as error:
    raise missing_extra("pydantic-ai") from error

__all__ = ["Progress", "advance"]

_NAME = "pydantic-ai"


@dataclass
class _Validated(AbstractCapability[Any]):
    """Notes what each tool would be given. `validated_args` leaves out fields that are excluded from dumps."""

    args: dict[str, object] = field(default_factory=dict)

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")

    async def after_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        self.args[call.tool_call_id] = with_types(args)
        return args


@dataclass
class _Guard(AbstractCapability[Any]):
    """Runs an approved call once it has taken the approval, with the approved arguments, and reports how it ended."""

    errors: dict[str, Exception] = field(default_factory=dict)
    """What tools raised, by call. Another capability may turn an error into a result before the guard sees it."""

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        if not ctx.tool_call_approved:
            return await handler(args)
        ticket = ticket_for(call.tool_call_id, call.tool_name)
        if ticket is None:
            return NOT_ASKED
        async with uninterrupted(lambda: ticket.take(call.tool_name, _as_asked(args, ticket.call))) as refusal:
            if refusal:
                return refusal
            assert ticket.permit is not None
            note = edit_note(ticket.call.args, ticket.permit)
            self.errors.pop(call.tool_call_id, None)
            try:
                result = await handler(await _as_approved(ctx, call, args, ticket.permit))
            except Exception as error:
                if not is_pause(error):
                    await asyncio.to_thread(ticket.report_error, error)
                if isinstance(error, EditRefused):
                    return f"{note}\n\nThis call did not run. {error}"
                _with_note(ctx, None, note)
                raise
            handled = self.errors.get(call.tool_call_id)
            await asyncio.to_thread(ticket.report, failure_of(handled) if handled else "")
            return _with_note(ctx, result, note)

    async def on_tool_execute_error(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        error: Exception,
    ) -> Any:
        self.errors[call.tool_call_id] = error
        raise error


def _as_asked(args: dict[str, Any], call: PausedCall) -> object:
    """Return the arguments in the form in which the call was asked about."""
    return with_types(args) if call.typed else as_untyped_json(args)


async def _as_approved(
    ctx: RunContext[Any], call: ToolCallPart, args: dict[str, Any], permit: Permit
) -> dict[str, Any]:
    """Return the arguments with the reviewer's edits, once the tool's own validators have passed those."""
    if not (edited := edited_arguments(args, permit)):
        return args
    assert ctx.tool_manager and ctx.tool_manager.tools
    tool = ctx.tool_manager.tools[call.tool_name]
    # The model gives the fields of a tool's only parameter without that parameter's name.
    given = edited if edited.keys() == args.keys() else {**call.args_as_dict(), **edited}
    try:
        validated = tool.args_validator.validate_python(given, context=ctx.validation_context)
        approved = {**args, **{name: validated[name] for name in edited}}
        if tool.args_validator_func and inspect.isawaitable(checking := tool.args_validator_func(ctx, **approved)):
            await checking
    except (ValidationError, ModelRetry) as error:
        raise EditRefused.of(permit) from error
    require_same(approved, {**args, **edited})
    return approved


def _with_note(ctx: RunContext[Any], result: Any, note: str) -> Any:
    """Tell the model of an edit: before a result that is text, and otherwise in a message after it."""
    if note and isinstance(result, str):
        return f"{note}\n\n{result}"
    if note:
        ctx.enqueue(note)
    return result


async def advance(
    agent: Agent[Any, Any],
    prompt: str | Sequence[UserContent] | None,
    *,
    client: Client,
    engagement: str,
    state: str | None = None,
    refs: Mapping[str, str] | None = None,
    title: Words = None,
    summary: Words = None,
    **options: Any,
) -> Progress:
    """Run the agent as far as people's decisions allow. `prompt` is used only without a `state`.

    `options`, such as `deps`, go to `agent.run`. The agent's `output_type` must include `DeferredToolRequests`.
    `title` and `summary` are text, or functions of a tool's name and its arguments.
    """

    async def step(pause: Pause | None, refusals: Sequence[str | None]) -> tuple[Any, Pause]:
        validated = _Validated()
        given = {**options, "capabilities": [validated, *(options.get("capabilities") or ()), _Guard()]}
        if pause:
            answers = DeferredToolResults()
            for call, refusal in zip(pause.calls, refusals, strict=True):
                answers.approvals[call.tool_call_id] = ToolDenied(refusal) if refusal else True
            given.update(message_history=ModelMessagesTypeAdapter.validate_json(pause.saved))
            given.update(deferred_tool_results=answers)
        result = await agent.run(None if pause else prompt, **given)
        asked = result.output
        if not isinstance(asked, DeferredToolRequests) or asked.calls:
            return result, ENDED
        calls = [
            PausedCall.of(
                new_id(_NAME),
                call.tool_call_id,
                call.tool_name,
                validated.args.get(call.tool_call_id),
                typed=True,
                accepts_edits=True,
            )
            for call in asked.approvals
        ]
        return result, Pause(result.all_messages_json().decode(), calls)

    return await drive(step, state, Approvals(client, engagement, refs), _NAME, title=title, summary=summary)
