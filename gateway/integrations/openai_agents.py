"""The OpenAI Agents SDK: its approval pauses ask people, and an approved call runs once."""

from __future__ import annotations

import asyncio
import copy
import inspect
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError, missing_extra
from gateway.integrations.tool_calls.pauses import NOT_ASKED, Approvals, PausedCall, ticket_for
from gateway.integrations.tool_calls.saved_runs import ENDED, Pause, Progress, drive, new_id

try:
    from agents import Agent, FunctionTool, RunContextWrapper, Runner, RunState, ToolApprovalItem, TResponseInputItem
    from agents.tool_context import ToolContext
except ModuleNotFoundError as error:
    raise missing_extra("openai-agents") from error

__all__ = ["Progress", "advance", "gated_tool"]

_NAME = "openai-agents"


def gated_tool(tool: FunctionTool) -> FunctionTool:
    """A copy of the tool that runs only as people approved it. A `needs_approval` function picks the calls."""
    if not isinstance(tool, FunctionTool):
        raise GatewayError("That is not a function tool.", "Put @gated_tool above @function_tool.")
    gated = copy.copy(tool)
    gated.needs_approval = tool.needs_approval or True
    gated.on_invoke_tool = _Guard(tool)
    return gated


@dataclass(frozen=True)
class _Guard:
    tool: FunctionTool

    async def __call__(self, context: ToolContext[Any], arguments: str) -> Any:
        if ticket := ticket_for(context.tool_call_id):
            refusal = await asyncio.to_thread(ticket.take, self.tool.qualified_name, arguments or "{}")
        else:
            refusal = NOT_ASKED if await self._needs_approval(context, arguments) else None
        return refusal or await self.tool.on_invoke_tool(context, arguments)

    async def _needs_approval(self, context: ToolContext[Any], arguments: str) -> bool:
        if not callable(self.tool.needs_approval):
            return True
        needs = self.tool.needs_approval(context, json.loads(arguments or "{}"), context.tool_call_id)
        return bool(await needs if inspect.isawaitable(needs) else needs)


async def advance(
    agent: Agent[Any],
    input: str | list[TResponseInputItem],
    *,
    client: Client,
    engagement: str,
    state: str | None = None,
    refs: Mapping[str, str] | None = None,
    context: Any = None,
    **options: Any,
) -> Progress:
    """Run the agent as far as people's decisions allow. `input` is used only without a `state`.

    `options` go to `Runner.run`. The `context` is not saved, since it may hold secrets, so give it each time.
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
        saved["context"]["context"] = {}
        return result, Pause(json.dumps(saved), [*map(_paused, result.interruptions)])

    return await drive(step, state, Approvals(client, engagement, refs), _NAME)


def _paused(item: ToolApprovalItem) -> PausedCall:
    name = item.qualified_name or "tool"
    tools = [tool for tool in item.agent.tools if isinstance(tool, FunctionTool) and tool.qualified_name == name]
    guarded = any(isinstance(tool.on_invoke_tool, _Guard) for tool in tools)
    return PausedCall.of(new_id(_NAME), item.call_id or "", name, _arguments(item), guarded=guarded)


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
