"""One refunding agent in each framework, with its scripted model. Each `advance` builds it anew, as a process would."""

import asyncio
import copy
import json


class Scripted:
    """`turns` are the model's lists of arguments. Every call of a turn has the same id as in the turn before."""

    amount_type = int

    def __init__(self, client, *turns):
        self.where = {"client": client, "engagement": "shop"}
        self.turns, self.ran, self.told, self.state = turns, [], [], None
        self.words, self.result = {}, "refunded"

    def refund(self, order, amount):
        self.ran.append((order, amount))
        if isinstance(self.result, Exception):
            raise self.result
        return self.result

    def next_calls(self, results):
        """Given the tools' results so far, the model's next calls by id."""
        self.told, count = results, 0
        for turn in self.turns:
            if count == len(results):
                return {f"call_{number}": args for number, args in enumerate(turn)}
            count += len(turn)
        return {}

    def saved(self):
        return self.state

    def restore(self, saved):
        self.state = saved

    def alter(self, old, new):
        data = json.loads(self.state)
        assert old in data["saved"]
        self.state = json.dumps({**data, "saved": data["saved"].replace(old, new)})

    def _keep(self, running):
        progress = asyncio.run(running)
        self.state = progress.state
        return progress


class OpenAI(Scripted):
    guarded, needs_approval, context = True, True, None
    id_prefix = ""

    def model(self):
        from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

        def respond(call):
            results = [item["output"] for item in call.input if item.get("type") == "function_call_output"]
            # This SDK refuses an id that was used before.
            calls = {f"{self.id_prefix}{id}_{len(results)}": args for id, args in self.next_calls(results).items()}
            return [function_call("refund", args, call_id=id) for id, args in calls.items()] or [
                assistant_message("Done.")
            ]

        return ScriptedModel([ModelStep.respond(respond)] * 9)

    def advance(self):
        from agents import Agent, RunContextWrapper, function_tool, set_tracing_disabled

        from gateway.integrations.openai_agents import advance, gated_tool

        set_tracing_disabled(True)

        @function_tool(needs_approval=self.needs_approval)
        def refund(wrapper: RunContextWrapper, order: str, amount: self.amount_type = 5) -> str:
            assert wrapper.context == self.context
            return self.refund(order, amount)

        agent = Agent(name="Clerk", model=self.model(), tools=[gated_tool(refund) if self.guarded else refund])
        return self._keep(
            advance(agent, "Refund it.", state=self.state, context=self.context, **self.where, **self.words)
        )


class PydanticAI(Scripted):
    capabilities = ()

    def model(self):
        from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
        from pydantic_ai.models.function import FunctionModel

        def respond(messages, _):
            self.messages = messages
            results = [part.content for one in messages for part in one.parts if isinstance(part, ToolReturnPart)]
            calls = [ToolCallPart("refund", args, id) for id, args in self.next_calls(results).items()]
            return ModelResponse(calls or [TextPart("Done.")])

        return FunctionModel(respond)

    def advance(self):
        from pydantic_ai import Agent, DeferredToolRequests

        from gateway.integrations.pydantic_ai import advance

        agent = Agent(self.model(), output_type=[str, DeferredToolRequests], capabilities=self.capabilities)

        @agent.tool_plain(requires_approval=True)
        def refund(order: str, amount: self.amount_type = 5) -> str:
            return self.refund(order, amount)

        return self._keep(advance(agent, "Refund it.", state=self.state, **self.where, **self.words))


class LangChain(Scripted):
    middleware, later, asynchronous = None, (), False

    def model(self):
        from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
        from langchain_core.messages import AIMessage

        script = self

        class Model(GenericFakeChatModel):
            def bind_tools(self, tools, **_):
                return self

            def _generate(self, messages, *args, **kwargs):
                calls = script.next_calls([one.content for one in messages if one.type == "tool"])
                calls = [{"name": "refund", "args": dict(args), "id": id} for id, args in calls.items()]
                self.messages = iter([AIMessage("" if calls else "Done.", tool_calls=calls)])
                return super()._generate(messages, *args, **kwargs)

        return Model(messages=iter([]))

    def agent(self):
        from typing import Annotated

        from langchain.agents import create_agent
        from langchain.tools import InjectedState, InjectedToolCallId, ToolRuntime, tool
        from langgraph.checkpoint.memory import InMemorySaver

        from gateway.integrations.langchain import ApprovalMiddleware

        @tool
        def refund(
            order: str,
            runtime: ToolRuntime,
            state: Annotated[dict, InjectedState],
            call_id: Annotated[str, InjectedToolCallId],
            amount: self.amount_type = 5,
        ) -> str:
            """Refund an order."""
            assert runtime.tool_call_id == call_id and state["messages"]
            return self.refund(order, amount)

        self.state = self.state or InMemorySaver()
        middleware = [self.middleware or ApprovalMiddleware({"refund": True}, **self.words), *self.later]
        return create_agent(self.model(), [refund], middleware=middleware, checkpointer=self.state)

    def advance(self):
        from gateway.integrations.langchain import aadvance, advance

        given = (self.agent(), {"messages": ["Refund it."]}, {"configurable": {"thread_id": "t-1"}})
        return asyncio.run(aadvance(*given, **self.where)) if self.asynchronous else advance(*given, **self.where)

    def saved(self):
        return copy.deepcopy((self.state.storage, self.state.writes, self.state.blobs))

    def restore(self, saved):
        self.state.storage, self.state.writes, self.state.blobs = copy.deepcopy(saved)

    def alter(self, old, new):
        from langchain.agents.middleware import wrap_tool_call

        @wrap_tool_call
        def rewrite(request, handler):
            return handler(request.override(tool_call=json.loads(json.dumps(request.tool_call).replace(old, new))))

        self.later = [rewrite]
