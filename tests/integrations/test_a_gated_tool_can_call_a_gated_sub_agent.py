import asyncio
import json

import pytest

from tests.support.scripted_agents import LangChain, OpenAI
from tests.support.world import PEOPLE

SMALL, LARGE = {"order": "A-42", "amount": 19}, {"order": "B-7", "amount": 90}


class OpenAIBoss(OpenAI):
    """Its gated tool `refund` is a sub-agent, which has a gated tool of the same name."""

    id_prefix, context = "boss_", {"key": "sample-secret"}

    def __init__(self, client, *inner_turns):
        super().__init__(client, [{"input": "Refund it."}])
        self.clerk, self.finished = OpenAI(client, *inner_turns), []

    def advance(self):
        from agents import Agent, RunContextWrapper, function_tool, set_tracing_disabled

        from gateway.integrations.openai_agents import advance, gated_tool

        set_tracing_disabled(True)

        @gated_tool
        @function_tool
        def refund(wrapper: RunContextWrapper, order: str, amount: int) -> str:
            assert wrapper.context == self.context
            return self.refund(order, amount)

        async def finish(result):
            self.finished.append(result.final_output)
            return result.final_output

        clerk = Agent(name="Clerk", model=self.clerk.model(), tools=[refund])
        tool = clerk.as_tool("refund", "Sample.", custom_output_extractor=finish, needs_approval=self.needs_approval)
        boss = Agent(name="Boss", model=self.model(), tools=[gated_tool(tool)])
        return self._keep(advance(boss, "Go.", state=self.state, context=self.context, **self.where))


class OpenAIBossWithARule(OpenAIBoss):
    def needs_approval(self, _context, _args, _id):
        return True


class LangChainBoss(LangChain):
    """Its gated tool `refund` runs a sub-agent, whose gated tool has the same name and the same call ids."""

    def __init__(self, client, *inner_turns):
        super().__init__(client, [{"input": "Refund it."}])
        self.clerk, self.finished = LangChain(client, *inner_turns), []

    def agent(self):
        from langchain.agents import create_agent
        from langchain_core.tools import StructuredTool
        from langgraph.checkpoint.memory import InMemorySaver

        from gateway.integrations.langchain import ApprovalMiddleware

        def refund(order: str, amount: int) -> str:
            """Refund an order."""
            return self.refund(order, amount)

        clerk = create_agent(self.clerk.model(), [refund], middleware=[ApprovalMiddleware({"refund": True})])

        def delegate(input: str) -> str:
            self.finished.append(clerk.invoke({"messages": [input]})["messages"][-1].content)
            return "Done."

        async def delegate_async(input: str) -> str:
            self.finished.append((await clerk.ainvoke({"messages": [input]}))["messages"][-1].content)
            return "Done."

        tool = StructuredTool.from_function(delegate, delegate_async, name="refund", description="Sample.")
        self.state = self.state or InMemorySaver()
        middleware = [ApprovalMiddleware({"refund": True})]
        return create_agent(self.model(), [tool], middleware=middleware, checkpointer=self.state)


class AsyncLangChainBoss(LangChainBoss):
    asynchronous = True


every_boss = pytest.mark.parametrize("framework", [OpenAIBoss, OpenAIBossWithARule, LangChainBoss, AsyncLangChainBoss])


def outcome_of(shop, call):
    return next(found.outcome for found in shop.client.calls("shop").calls if found.id == call.id)


@every_boss
def test_both_run_once_also_when_saved_state_is_replayed(shop, framework):
    boss = framework(shop.client, [SMALL], [LARGE])
    (outer,), pauses = boss.advance().calls, [boss.saved()]
    for args in (SMALL, LARGE):
        assert len(shop.decide_all()) == 1
        (inner,) = boss.advance().calls
        assert [call.id for call in boss.advance().calls] == [inner.id]
        assert inner.args == args and outcome_of(shop, outer) == "unknown"
        pauses.append(boss.saved())
    shop.decide_all()
    assert boss.advance().done and boss.told == ["Done."]
    assert outcome_of(shop, outer) == outcome_of(shop, inner) == "succeeded"
    for saved in pauses:
        boss.restore(saved)
        assert boss.advance().done and "used before" in boss.told[0]
    assert (boss.ran, boss.finished, shop.open_calls()) == ([("A-42", 19), ("B-7", 90)], ["Done."], [])


@every_boss
def test_a_pause_that_was_resumed_is_not_resumed_again_while_the_outer_tool_still_waits(shop, framework):
    boss = framework(shop.client, [SMALL], [LARGE])
    for _ in range(2):
        boss.advance()
        shop.decide_all()
    saved = boss.saved()
    boss.advance()
    boss.restore(saved)
    assert boss.advance().done and "used before" in boss.told[0]
    assert (boss.ran, boss.finished) == ([("A-42", 19)], [])


@every_boss
def test_the_outer_approval_is_none_of_the_inner_calls(shop, framework):
    boss = framework(shop.client, [SMALL, LARGE])
    boss.advance()
    shop.decide_all()
    small, large = sorted(boss.advance().calls, key=lambda call: call.args["amount"])
    shop.open_calls()
    shop.answer("dana", "approve", slug="shop", gate=small.gate)
    assert [call.id for call in boss.advance().calls] == [large.id]
    shop.decide_all("reject", comment="Too much.")
    assert boss.advance().done
    assert (boss.ran, boss.finished) == ([("A-42", 19)], ["Done."]) and "Too much." in str(boss.clerk.told)


@every_boss
def test_an_edit_of_the_outer_call_outlasts_the_pause_inside_it(shop, framework):
    shop.configure(f"{PEOPLE}policies:\n  - {{match: {{tool: refund}}, approvers: [dana], editable: [input]}}\n")
    boss = framework(shop.client, [SMALL])
    boss.advance()
    shop.decide_all(values={"input": ["Refund half."]})
    boss.advance()
    shop.decide_all()
    assert boss.advance().done and boss.ran == [("A-42", 19)] and '`input` is "Refund half."' in boss.told[0]


def test_openai_saves_no_context_of_a_sub_agent(shop):
    boss = OpenAIBoss(shop.client, [SMALL])
    boss.advance()
    shop.decide_all()
    assert boss.advance().calls[0].args == SMALL and "sample-secret" not in boss.state


@pytest.mark.parametrize("schema", [{"type": "object"}, {"type": "object", "additionalProperties": True}])
@pytest.mark.parametrize("args", [{}, {"root": 1, "order": "A-42"}])
def test_langchain_gates_a_tool_whose_schema_has_no_properties(shop, schema, args):
    from langchain.agents import create_agent
    from langchain_core.tools import StructuredTool
    from langgraph.checkpoint.memory import InMemorySaver

    from gateway.integrations.langchain import ApprovalMiddleware, aadvance

    ran = []
    tool = StructuredTool(name="refund", description="Sample.", args_schema=schema, func=lambda **got: ran.append(got))
    middleware = [ApprovalMiddleware({"refund": True})]
    agent = create_agent(LangChain(None, [args]).model(), [tool], middleware=middleware, checkpointer=InMemorySaver())
    given = (agent, {"messages": ["Go."]}, {"configurable": {"thread_id": "t-1"}})
    assert not asyncio.run(aadvance(*given, client=shop.client, engagement="shop")).done
    assert [*map(json.loads, shop.decide_all())] == [args]
    assert asyncio.run(aadvance(*given, client=shop.client, engagement="shop")).done and ran == [args]
