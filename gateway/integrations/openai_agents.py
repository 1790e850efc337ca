"""The OpenAI Agents SDK: its approval pauses ask people, and an approved call runs once."""

from __future__ import annotations

import asyncio
import copy
import inspect
import json
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError, missing_extra
from gateway.integrations.tool_calls.edits import edit_note, edited_arguments
from gateway.integrations.tool_calls.outcomes import EditRefused
from gateway.integrations.tool_calls.pauses import NOT_ASKED, Approvals, PausedCall, Ticket, Words, ticket_for
from gateway.integrations.tool_calls.saved_runs import ENDED, Pause, Progress, drive, new_id
from gateway.integrations.tool_calls.waiting import uninterrupted

try:
    from agents import (
        Agent,
        FunctionTool,
        ItemHelpers,
        RunContextWrapper,
        Runner,
        RunState,
        SpanError,
        ToolApprovalItem,
        ToolOutputText,
        TResponseInputItem,
        get_current_span,
    )
    from agents.agent_tool_state import (
        drop_agent_tool_run_result,
        get_agent_tool_state_scope,
        peek_agent_tool_run_result,
    )
    from agents.tool import maybe_invoke_function_tool_failure_error_function, set_function_tool_failure_error_function
    from agents.tool_context import ToolContext
except ModuleNotFoundError as error:
    raise missing_extra("openai-agents") from error

__all__ = ["Progress", "advance", "gated_tool"]

_NAME = "openai-agents"


def gated_tool(tool: FunctionTool) -> FunctionTool:
    """A copy of the tool that runs only as people approved it. A `needs_approval` function picks the calls."""
    if not isinstance(tool, FunctionTool):
        raise GatewayError("That is not a function tool.", "Put @gated_tool above @function_tool.")
    guard, gated = _Guard(tool), copy.copy(tool)
    gated.needs_approval = guard.needs_approval if callable(tool.needs_approval) else True
    gated.on_invoke_tool = guard
    return gated


class _Handled(Exception):
    """Carries an error that the SDK would have turned into text for the model before the guard could see it."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def _raise_handled(_context: RunContextWrapper[Any], error: Exception) -> NoReturn:
    raise _Handled(error)


class _Guard:
    """Invokes a tool once it has taken the call's approval, with the approved arguments, and reports how it ended."""

    def __init__(self, tool: FunctionTool) -> None:
        self._tool = tool
        self._raising = set_function_tool_failure_error_function(copy.copy(tool), _raise_handled)

    async def needs_approval(self, context: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> bool:
        """Ask wherever the SDK would for the plain tool, which includes arguments that validation could change."""
        tool: Any = self._tool
        is_python_function = hasattr(tool, "__wrapped__")
        if is_python_function and not tool.on_invoke_tool.prepare_arguments(json.dumps(args), tool.name).unchanged:
            return True
        answer = tool.needs_approval(context, args, call_id)
        return bool(await answer if inspect.isawaitable(answer) else answer)

    async def __call__(self, context: ToolContext[Any], arguments: str) -> Any:
        name, given = context.qualified_tool_name, arguments or "{}"
        ticket = ticket_for(context.tool_call_id, name, given)
        if ticket is None:
            if callable(self._tool.needs_approval) and not _approved_by_the_caller(context):
                return await self._tool.on_invoke_tool(context, arguments)
            return _refused(context, NOT_ASKED)
        async with uninterrupted(lambda: ticket.take(name, given)) as refusal:
            if refusal:
                return _refused(context, refusal)
            assert ticket.permit is not None
            result = await self._run(ticket, context, arguments)
            note = edit_note(ticket.call.args, ticket.permit)
            return _with_note(context, result, note) if note else result

    async def _run(self, ticket: Ticket, context: ToolContext[Any], arguments: str) -> Any:
        try:
            result = await self._raising.on_invoke_tool(context, _as_approved(arguments, ticket))
        except _Handled as handled:
            await asyncio.to_thread(ticket.report_error, handled.error)
            return await self._text_about(handled.error, context)
        except Exception as error:
            await asyncio.to_thread(ticket.report_error, error)
            if isinstance(error, EditRefused):
                return f"This call did not run. {error}"
            raise
        ticket.paused = _has_paused_inside(context)
        if not ticket.paused:
            await asyncio.to_thread(ticket.report)
        return result

    async def _text_about(self, error: Exception, context: ToolContext[Any]) -> str:
        """Treat an error as the plain tool does: return text for the model, or else raise it."""
        text = await maybe_invoke_function_tool_failure_error_function(
            function_tool=self._tool, context=context, error=error
        )
        if text is None:
            raise error from error.__cause__
        if span := get_current_span():
            span.set_error(SpanError(message="Error running tool (non-fatal)", data={"tool_name": self._tool.name}))
        return text


def _as_approved(arguments: str, ticket: Ticket) -> str:
    """Put the edits in as JSON, which the tool validates and converts as it does the model's."""
    if ticket.permit is None or not ticket.permit.edited:
        return arguments
    given = json.loads(arguments)
    return json.dumps({**given, **edited_arguments(given, ticket.permit)})


def _with_note(context: ToolContext[Any], result: Any, note: str) -> Any:
    """Put a note for the model before the tool's result, which may be text, images or files."""
    assert context.tool_call
    output = ItemHelpers.tool_call_output_item(context.tool_call, result)["output"]
    if isinstance(output, str):
        return f"{note}\n\n{output}"
    return [ToolOutputText(text=note), *(result if isinstance(result, list | tuple) else [result])]


def _has_paused_inside(context: ToolContext[Any]) -> bool:
    """Say whether the tool is a sub-agent whose run has paused."""
    scope = get_agent_tool_state_scope(context)
    run = peek_agent_tool_run_result(context.tool_call, scope_id=scope) if context.tool_call else None
    return bool(run and run.interruptions)


def _refused(context: ToolContext[Any], refusal: str) -> str:
    """Return the refusal, and end any paused run inside the tool, for which the SDK would otherwise pause again."""
    if context.tool_call:
        drop_agent_tool_run_result(context.tool_call, scope_id=get_agent_tool_state_scope(context))
    return refusal


def _approved_by_the_caller(context: ToolContext[Any]) -> bool:
    """Say whether the SDK holds an approval of this call. If not, the call needed none."""
    if context.tool_call is None or not isinstance(context.agent, Agent):
        return True
    name, namespace = context.tool_name, context.tool_namespace
    call = ToolApprovalItem(context.agent, context.tool_call, tool_name=name, tool_namespace=namespace)
    status = context.get_approval_status(
        name,
        context.tool_call_id,
        tool_namespace=namespace,
        tool_lookup_key=call.tool_lookup_key,
        current_invocation=call,
    )
    return status is not None


async def advance(
    agent: Agent[Any],
    input: str | list[TResponseInputItem],
    *,
    client: Client,
    engagement: str,
    state: str | None = None,
    refs: Mapping[str, str] | None = None,
    title: Words = None,
    summary: Words = None,
    context: Any = None,
    **options: Any,
) -> Progress:
    """Run the agent as far as people's decisions allow. `input` is used only without a `state`.

    `options` go to `Runner.run`. The `context` is not saved, since it may hold secrets, so give it each time.
    `title` and `summary` are text, or functions of a tool's name and its arguments.
    """

    async def step(pause: Pause | None, refusals: Sequence[str | None]) -> tuple[Any, Pause]:
        if pause is None:
            result = await Runner.run(agent, input, context=context, **options)
        else:
            resumed = await RunState.from_string(agent, pause.saved, context_override=RunContextWrapper(context))
            _answer(resumed, pause, refusals)
            result = await Runner.run(agent, resumed, **options)
        if not result.interruptions:
            return result, ENDED
        saved = result.to_state().to_json(context_serializer=lambda _: {})
        _remove_contexts(saved)
        return result, Pause(json.dumps(saved), [*map(_paused, result.interruptions)])

    return await drive(step, state, Approvals(client, engagement, refs), _NAME, title=title, summary=summary)


def _remove_contexts(saved: dict[str, Any]) -> None:
    """Take the context out of a saved run and its paused sub-agents. The SDK saves a mapping without our serializer."""
    saved["context"]["context"] = {}
    for call in (saved["last_processed_response"] or {}).get("functions", ()):
        if "agent_run_state" in call:
            _remove_contexts(call["agent_run_state"])


def _paused(item: ToolApprovalItem) -> PausedCall:
    name = item.qualified_name or "tool"
    tools = [tool for tool in item.agent.tools if isinstance(tool, FunctionTool) and tool.qualified_name == name]
    guarded = [tool for tool in tools if isinstance(tool.on_invoke_tool, _Guard)]
    # A result that has to fit a schema has no place to tell the model of an edit.
    accepts_edits = any(tool.output_json_schema is None for tool in guarded)
    about = {"guarded": bool(guarded), "accepts_edits": accepts_edits}
    return PausedCall.of(new_id(_NAME), item.call_id or "", name, _arguments(item), **about)


def _arguments(item: ToolApprovalItem) -> object:
    """The raw text, in which a key that is given twice still shows. A built-in tool has none, so all of it is shown."""
    raw = dict(item.raw_item) if isinstance(item.raw_item, Mapping) else item.raw_item.model_dump(exclude_none=True)
    if "arguments" in raw:
        return raw["arguments"] or "{}"
    return {key: value for key, value in raw.items() if key not in ("id", "call_id", "status") and value is not None}


def _answer(state: RunState[Any, Any], pause: Pause, refusals: Sequence[str | None]) -> None:
    answers = {
        (call.tool_call_id, call.tool, call.args): text for call, text in zip(pause.calls, refusals, strict=True)
    }
    for item in state.get_interruptions():
        call = _paused(item)
        if refusal := call.fault or answers.pop((call.tool_call_id, call.tool, call.args), NOT_ASKED):
            state.reject(item, rejection_message=refusal)
        else:
            state.approve(item)
