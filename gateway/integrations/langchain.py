"""LangChain: its human-in-the-loop middleware, with each approval bound to one run of one tool call."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from gateway.integrations.errors import GatewayError, missing_extra
from gateway.integrations.tool_calls.edits import edit_note, edited_arguments
from gateway.integrations.tool_calls.langchain_interrupts import GUARDED, NOTES, calls_in
from gateway.integrations.tool_calls.outcomes import EditRefused
from gateway.integrations.tool_calls.pauses import NOT_ASKED, Ticket, Words, text_for, ticket_for
from gateway.integrations.tool_calls.waiting import uninterrupted
from gateway.text import suggestion

try:
    from langchain.agents.middleware import HumanInTheLoopMiddleware, InterruptOnConfig, ToolCallRequest
    from langchain.tools import BaseTool, ToolRuntime
    from langchain_core.messages import ToolMessage
    from langchain_core.runnables import RunnableConfig
    from langchain_core.utils.pydantic import get_fields
    from langgraph.errors import GraphInterrupt
    from langgraph.types import Command
except ModuleNotFoundError as error:
    raise missing_extra("langchain") from error

from gateway.integrations.langgraph import Progress, aadvance, advance

__all__ = ["ApprovalMiddleware", "Progress", "aadvance", "advance"]

_Outcome = ToolMessage | Command[Any]


class ApprovalMiddleware(HumanInTheLoopMiddleware[Any, Any, Any]):
    """Has people approve calls of these tools. Run the agent with `advance`.

    Each tool's name maps to True, or to a function that says whether a call needs approval. `title` and `summary`
    are text, or functions of the tool's name and its arguments.
    """

    def __init__(
        self,
        interrupt_on: Mapping[str, bool | Callable[[ToolCallRequest], bool]],
        *,
        title: Words = None,
        summary: Words = None,
    ) -> None:
        self._title, self._summary = title, summary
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
        if (guard := self._guard_for(request)) is None:
            return super().wrap_tool_call(request, handler)
        with self._noting_pauses(request, guard.ticket):
            outcome = super().wrap_tool_call(request.override(tool=guard), handler)
        return _with_edit_note(outcome, request, guard.ticket)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Outcome]]
    ) -> _Outcome:
        if (guard := self._guard_for(request)) is None:
            return await super().awrap_tool_call(request, handler)
        with self._noting_pauses(request, guard.ticket):
            outcome = await super().awrap_tool_call(request.override(tool=guard), handler)
        return _with_edit_note(outcome, request, guard.ticket)

    def _guard_for(self, request: ToolCallRequest) -> _Guard | None:
        names = [tool.name for tool in request.runtime.tools]
        if unknown := next((name for name in self.interrupt_on if name not in names), None):
            raise GatewayError(f"The agent has no tool `{unknown}` to approve.", suggestion(unknown, names, "tools"))
        name = request.tool_call["name"]
        config, tool = self.interrupt_on.get(name), request.tool
        if config is None or tool is None:
            return None

        def needs_approval(args: dict[str, Any]) -> bool:
            when = config.get("when")
            return when is None or when(request.override(tool_call={**request.tool_call, "args": args}))

        # A checkpoint of an earlier release knows a call by the model's id alone.
        ticket = ticket_for(_id_in_thread(request), name) or ticket_for(request.tool_call["id"] or "", name)
        about = {"name": tool.name, "description": tool.description, "args_schema": tool.args_schema}
        return _Guard.model_validate({**about, "tool": tool, "ticket": ticket, "needs_approval": needs_approval})

    @contextmanager
    def _noting_pauses(self, request: ToolCallRequest, ticket: Ticket | None) -> Iterator[None]:
        """Add our notes to the pause for this call's approval, or to the pauses for calls inside its tool."""
        try:
            yield
        except GraphInterrupt as pause:
            for interrupt in pause.args[0]:
                if calls_in(interrupt.id, interrupt.value):
                    interrupt.value = {**interrupt.value, NOTES: self._notes_on(interrupt.value, request, ticket)}
            raise

    def _notes_on(self, value: Mapping[str, Any], request: ToolCallRequest, ticket: Ticket | None) -> dict[str, Any]:
        notes: dict[str, Any] = value.get(NOTES, {})
        if ticket and ticket.paused:
            return {**notes, "inside": [*notes.get("inside", ()), asdict(replace(ticket.call, inside=()))]}
        if notes or value.get("description") != GUARDED:
            return notes
        name, args = request.tool_call["name"], request.tool_call["args"]
        words = {"title": text_for(self._title, name, args), "summary": text_for(self._summary, name, args)}
        return {"tool_call_id": _id_in_thread(request), **words}


def _id_in_thread(request: ToolCallRequest) -> str:
    """Return an id that no other call has. The model's own ids repeat among turns and sub-agents."""
    return f"{request.runtime.config['configurable']['checkpoint_ns']}/{request.tool_call['id']}"


class _Guard(BaseTool):
    """Stands in for the tool, so that it sees the arguments after all other middleware."""

    tool: Any
    ticket: Any
    needs_approval: Callable[[dict[str, Any]], bool]

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        if refusal := self._refusal(input):
            return refusal
        if self.ticket is None:
            return self.tool.invoke(input, config, **kwargs)
        try:
            result = self.tool.invoke(self._as_approved(input), config, **kwargs)
        except Exception as error:
            return self._after_error(input, error)
        self.ticket.report(_failure_in(result, input["id"]))
        return result

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        async with uninterrupted(lambda: self._refusal(input)) as refusal:
            if refusal:
                return refusal
            if self.ticket is None:
                return await self.tool.ainvoke(input, config, **kwargs)
            try:
                result = await self.tool.ainvoke(self._as_approved(input), config, **kwargs)
            except Exception as error:
                return await asyncio.to_thread(self._after_error, input, error)
            await asyncio.to_thread(self.ticket.report, _failure_in(result, input["id"]))
            return result

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        return NOT_ASKED

    def _refusal(self, call: Mapping[str, Any]) -> ToolMessage | None:
        # A call that people were asked about goes by their answer, whatever the condition says by now.
        if self.ticket is None and not self.needs_approval(self._given(call)):
            return None
        text = self.ticket.take(self.name, self._given(call)) if self.ticket else NOT_ASKED
        return self._error(call, text) if text else None

    def _given(self, call: Mapping[str, Any]) -> dict[str, Any]:
        """Return the call's arguments without those that LangChain injects."""
        for_model, whole = self.tool.tool_call_schema, self.tool.get_input_schema()
        injected = () if isinstance(for_model, dict) else get_fields(whole).keys() - get_fields(for_model).keys()
        return {
            name: value
            for name, value in call["args"].items()
            if name not in injected and not isinstance(value, ToolRuntime)
        }

    def _as_approved(self, call: Mapping[str, Any]) -> dict[str, Any]:
        """Put the edits in as JSON, which the tool validates and converts as it does the model's."""
        return {**call, "args": {**call["args"], **edited_arguments(self._given(call), self.ticket.permit)}}

    def _after_error(self, call: Mapping[str, Any], error: Exception) -> ToolMessage:
        """Report the error and raise it, unless it says that an edit does not fit, which is for the model to hear."""
        self.ticket.report_error(error)
        if isinstance(error, EditRefused):
            return self._error(call, f"This call did not run. {error}")
        raise error

    def _error(self, call: Mapping[str, Any], text: str) -> ToolMessage:
        return ToolMessage(text, name=self.name, tool_call_id=call["id"], status="error")


def _answers_in(outcome: object, call_id: str | None) -> Iterator[ToolMessage]:
    """Yield the messages that answer a call, wherever its tool has put them."""
    match outcome:
        case ToolMessage() if outcome.tool_call_id == call_id:
            yield outcome
        case Command(update={"messages": messages}):
            yield from _answers_in(messages, call_id)
        case list():
            for item in outcome:
                yield from _answers_in(item, call_id)


def _failure_in(result: object, call_id: str) -> str:
    failed = any(message.status == "error" for message in _answers_in(result, call_id))
    return "The tool returned an error." if failed else ""


def _with_edit_note(outcome: _Outcome, request: ToolCallRequest, ticket: Ticket | None) -> _Outcome:
    """Tell the model what a reviewer changed, before the tool's own answer."""
    if ticket and ticket.permit is not None and (note := edit_note(ticket.call.args, ticket.permit)):
        for message in _answers_in(outcome, request.tool_call["id"]):
            if isinstance(message.content, str):
                message.content = f"{note}\n\n{message.content}"
            else:
                message.content = [{"type": "text", "text": note}, *message.content]
    return outcome
