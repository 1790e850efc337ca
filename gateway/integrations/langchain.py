"""LangChain: its human-in-the-loop middleware, with each approval bound to one run of one tool call."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from gateway.integrations.errors import GatewayError, missing_extra
from gateway.integrations.tool_calls.langchain_interrupts import GUARDED
from gateway.integrations.tool_calls.pauses import NOT_ASKED, Ticket, ticket_for
from gateway.text import suggestion

try:
    from langchain.agents.middleware import HumanInTheLoopMiddleware, InterruptOnConfig, ToolCallRequest
    from langchain.tools import BaseTool, ToolRuntime
    from langchain_core.messages import ToolMessage
    from langchain_core.runnables import RunnableConfig
    from langchain_core.utils.pydantic import get_fields
    from langgraph.types import Command
except ModuleNotFoundError as error:
    raise missing_extra("langchain") from error

from gateway.integrations.langgraph import Progress, aadvance, advance

__all__ = ["ApprovalMiddleware", "Progress", "aadvance", "advance"]

_Outcome = ToolMessage | Command[Any]


class ApprovalMiddleware(HumanInTheLoopMiddleware[Any, Any, Any]):
    """Has people approve calls of these tools. Run the agent with `advance`.

    Each tool's name maps to True, or to a function that says whether a call needs approval.
    """

    def __init__(self, interrupt_on: Mapping[str, bool | Callable[[ToolCallRequest], bool]]) -> None:
        configs: dict[str, bool | InterruptOnConfig] = {}
        for name, when in interrupt_on.items():
            if not (isinstance(when, bool) or callable(when)):
                raise GatewayError(f"`{name}` has a setting that is not used.", "Give True, or a function of the call.")
            if when:
                configs[name] = config = InterruptOnConfig(allowed_decisions=["approve", "reject"], description=GUARDED)
                if callable(when):
                    config["when"] = when
        super().__init__(configs, interrupt_mode="per_call")

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Outcome]) -> _Outcome:
        return super().wrap_tool_call(self._guarded(request), handler)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Outcome]]
    ) -> _Outcome:
        return await super().awrap_tool_call(self._guarded(request), handler)

    def _guarded(self, request: ToolCallRequest) -> ToolCallRequest:
        names = [tool.name for tool in request.runtime.tools]
        if unknown := next((name for name in self.interrupt_on if name not in names), None):
            raise GatewayError(f"The agent has no tool `{unknown}` to approve.", suggestion(unknown, names, "tools"))
        config, tool = self.interrupt_on.get(request.tool_call["name"]), request.tool
        if config is None or tool is None:
            return request

        def needs_approval(args: dict[str, Any]) -> bool:
            when = config.get("when")
            return when is None or when(request.override(tool_call={**request.tool_call, "args": args}))

        about = {"name": tool.name, "description": tool.description, "args_schema": tool.args_schema}
        guarding = {"tool": tool, "ticket": ticket_for(request.tool_call["id"]), "needs_approval": needs_approval}
        return request.override(tool=_Guard.model_validate({**about, **guarding}))


class _Guard(BaseTool):
    """Stands in for the tool, so that it sees the arguments after all other middleware."""

    tool: Any
    ticket: Any
    needs_approval: Callable[[dict[str, Any]], bool]

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._refusal(input) or self.tool.invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await asyncio.to_thread(self._refusal, input) or await self.tool.ainvoke(input, config, **kwargs)

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        return NOT_ASKED

    def _refusal(self, call: Mapping[str, Any]) -> ToolMessage | None:
        ticket: Ticket | None = self.ticket
        injected = get_fields(self.tool.get_input_schema()).keys() - self.tool.args.keys()
        given = {
            name: value
            for name, value in call["args"].items()
            if name not in injected and not isinstance(value, ToolRuntime)
        }
        # A call that people were asked about goes by their answer, whatever the condition says by now.
        if ticket is None and not self.needs_approval(given):
            return None
        text = ticket.take(self.name, given) if ticket else NOT_ASKED
        return ToolMessage(text, name=self.name, tool_call_id=call["id"], status="error") if text else None
