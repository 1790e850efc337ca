import json

import pytest

from gateway import GatewayError
from tests.support.scripted_agents import LangChain, OpenAI, PydanticAI

ARGS = {"order": "A-42", "amount": 19}
every_framework = pytest.mark.parametrize("framework", [LangChain, OpenAI, PydanticAI])


def paused(shop, framework, *turns, **settings):
    agent = framework(shop.client, *(turns or [[ARGS]]))
    vars(agent).update(settings)
    first = agent.advance()
    assert not first.done and not agent.ran
    assert [call.id for call in agent.advance().calls] == [call.id for call in first.calls] != []
    return agent


def runs_once_when_replayed(shop, agent):
    saved = agent.saved()
    assert shop.decide_all() == ['{"amount":19,"order":"A-42"}']
    assert agent.advance().done and agent.advance().done
    assert (agent.ran, agent.told) == ([("A-42", 19)], ["refunded"])
    agent.restore(saved)
    assert agent.advance().done
    assert len(agent.ran) == 1 and "used before" in agent.told[0]


@every_framework
def test_an_approved_call_runs_once_also_when_saved_state_is_replayed(shop, framework):
    runs_once_when_replayed(shop, paused(shop, framework))


@every_framework
@pytest.mark.parametrize("decision", ["reject", "request_changes"])
def test_a_refused_call_never_runs_and_the_model_hears_why(shop, framework, decision):
    agent = paused(shop, framework)
    shop.decide_all(decision, comment="Too much.")
    assert agent.advance().done
    assert agent.ran == [] and "Too much." in agent.told[0]


@pytest.mark.parametrize("framework", [LangChain, PydanticAI])
def test_changed_arguments_never_run(shop, framework):
    agent = paused(shop, framework)
    shop.decide_all()
    agent.alter("A-42", "B-99")
    assert agent.advance().done
    assert agent.ran == [] and "did not run" in agent.told[0]


def test_changed_arguments_never_run_in_the_openai_sdk(shop):
    from agents import ModelBehaviorError

    agent, other = paused(shop, OpenAI), paused(shop, OpenAI, [{**ARGS, "amount": 900}])
    shop.decide_all()
    approved = json.loads(agent.state)
    agent.alter("A-42", "B-99")
    with pytest.raises(ModelBehaviorError):
        agent.advance()
    # The SDK notices an edit of its state, but not another run's state in its place.
    other.state = json.dumps({**approved, "saved": json.loads(other.state)["saved"]})
    assert other.advance().done
    assert agent.ran == other.ran == [] and "did not run" in other.told[0]


@every_framework
def test_parallel_calls_and_later_turns_each_need_their_own_approval(shop, framework):
    agent = paused(shop, framework, [ARGS, {"order": "C-7", "amount": "3"}], [ARGS])
    assert len(shop.decide_all()) == 2
    assert len(agent.advance().calls) == 1
    assert sorted(agent.ran) == [("A-42", 19), ("C-7", 3)]
    shop.decide_all("reject", comment="Once is enough.")
    assert agent.advance().done and len(agent.ran) == 2


@pytest.mark.parametrize("mode", ["per_call", "batched"])
def test_langchains_own_middleware_asks_people_too(shop, mode):
    from langchain.agents.middleware import HumanInTheLoopMiddleware

    middleware = HumanInTheLoopMiddleware({"refund": True}, interrupt_mode=mode)
    runs_once_when_replayed(shop, paused(shop, LangChain, middleware=middleware))


def test_langchain_async(shop):
    runs_once_when_replayed(shop, paused(shop, LangChain, asynchronous=True))


def test_langchain_keeps_to_a_rejection_when_the_condition_has_changed(shop):
    from gateway.integrations.langchain import ApprovalMiddleware

    agent = paused(shop, LangChain, middleware=ApprovalMiddleware({"refund": lambda _: True}))
    shop.decide_all("reject", comment="No.")
    agent.middleware = ApprovalMiddleware({"refund": lambda _: False})
    assert agent.advance().done and agent.ran == []
    agent.state = None
    assert agent.advance().done and agent.ran == [("A-42", 19)]


def test_langchain_runs_nothing_on_the_callers_own_word_or_a_misspelt_name(shop):
    from langgraph.types import Command

    from gateway.integrations.langchain import ApprovalMiddleware

    agent = paused(shop, LangChain)
    agent.agent().invoke(Command(resume={"type": "approve"}), {"configurable": {"thread_id": "t-1"}})
    assert agent.ran == [] and "has not approved" in agent.told[0]
    agent.state, agent.middleware = None, ApprovalMiddleware({"refnud": True})
    with pytest.raises(GatewayError, match="Did you mean `refund`"):
        agent.advance()
    assert agent.ran == []


def test_openai_tool_that_only_needs_approval_asks_people_too(shop):
    runs_once_when_replayed(shop, paused(shop, OpenAI, guarded=False))


def test_openai_refuses_a_key_given_twice_and_saves_no_context(shop):
    twice = OpenAI(shop.client, ['{"order": "A-42", "amount": 1, "amount": 900}'])
    assert twice.advance().done
    assert twice.ran == [] and "given twice" in twice.told[0]
    agent = paused(shop, OpenAI, context={"key": "sample-secret"})
    assert "sample-secret" not in agent.state
    runs_once_when_replayed(shop, agent)


def test_openai_asks_only_about_the_calls_that_need_it(shop):
    async def large(_context, args, _id):
        return args["amount"] > 10

    small = OpenAI(shop.client, [{"order": "C-7", "amount": 3}])
    small.needs_approval = large
    assert small.advance().done and small.ran == [("C-7", 3)]
    runs_once_when_replayed(shop, paused(shop, OpenAI, needs_approval=large))


def test_pydantic_ai_shows_what_the_tool_would_get(shop):
    from pydantic_ai.capabilities import AbstractCapability

    class Doubling(AbstractCapability):
        async def after_tool_validate(self, ctx, *, call, tool_def, args):
            return {**args, "amount": 2 * args["amount"]}

    agent = paused(shop, PydanticAI, [{"order": "A-42"}], capabilities=[Doubling()])
    assert json.loads(shop.decide_all()[0]) == {"order": "A-42", "amount": 10}
    assert agent.advance().done and agent.ran == [("A-42", 10)]
    agent.state = "{}"
    with pytest.raises(GatewayError, match="not the state of a run"):
        agent.advance()
