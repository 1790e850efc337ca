import asyncio
import json
from enum import Enum
from typing import Annotated

import pytest
from pydantic import AfterValidator

from tests.support.scripted_agents import LangChain, PydanticAI

Lowered = Annotated[str, AfterValidator(str.lower)]


class Env(Enum):
    PROD = 2


async def in_prod(_context, args, _id):
    return args["env"] == "prod"


class Deployer:
    """An agent of the OpenAI SDK whose model calls one tool once."""

    def __init__(self, shop, args, annotation=Lowered, *, rule=in_prod, namespace=None, **options):
        from agents import function_tool, set_tracing_disabled

        set_tracing_disabled(True)
        self.shop, self.args, self.namespace, self.ran = shop, args, namespace, []

        def deploy(env: annotation, copies: int = 9) -> str:
            self.ran.append(env)
            return "deployed"

        self.plain = function_tool(deploy, needs_approval=rule, **options)

    def agent(self, gated=True):
        from agents import Agent, tool_namespace
        from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

        from gateway.integrations.openai_agents import gated_tool

        def respond(call):
            if any(item.get("type") == "function_call_output" for item in call.input):
                return [assistant_message("Done.")]
            return [function_call("deploy", self.args, call_id="c-1", namespace=self.namespace)]

        tools = [gated_tool(self.plain) if gated else self.plain]
        if self.namespace not in (None, "deploy"):
            tools = tool_namespace(name=self.namespace, description="Sample.", tools=tools)
        return Agent(name="Deployer", model=ScriptedModel([ModelStep.respond(respond)] * 3), tools=tools)

    def advance(self, state=None, **options):
        from gateway.integrations.openai_agents import advance

        where = {"client": self.shop.client, "engagement": "shop"}
        return asyncio.run(advance(self.agent(), "Deploy.", state=state, **where, **options))


@pytest.mark.parametrize(
    ("args", "annotation", "asks"),
    [
        ({"env": "Prod", "copies": 1}, Lowered, True),
        ({"env": "dev", "copies": 1}, Lowered, True),
        ({"env": "dev"}, str, True),
        ({"env": "dev", "copies": "1"}, str, True),
        ({"env": "prod", "copies": 1}, str, True),
        ({"env": "dev", "copies": 1}, str, False),
    ],
)
def test_openai_asks_wherever_the_plain_tool_would(shop, args, annotation, asks):
    from agents import Runner

    plain, gated = Deployer(shop, args, annotation), Deployer(shop, args, annotation)
    assert bool(asyncio.run(Runner.run(plain.agent(gated=False), "Deploy.")).interruptions) is asks
    assert (bool(gated.advance().calls), bool(gated.ran)) == (asks, not asks)


@pytest.mark.parametrize("rule", [True, in_prod])
@pytest.mark.parametrize("options", [{}, {"namespace": "ops"}, {"namespace": "deploy", "defer_loading": True}])
@pytest.mark.parametrize("early_guardrails", [False, True])
def test_openai_runs_what_was_approved_once(shop, rule, options, early_guardrails):
    from agents import RunConfig, ToolExecutionConfig

    config = RunConfig(tool_execution=ToolExecutionConfig(pre_approval_tool_input_guardrails=early_guardrails))
    deployer = Deployer(shop, {"env": "Prod"}, rule=rule, **options)
    state = deployer.advance(run_config=config).state
    assert len(shop.decide_all()) == 1
    assert deployer.advance(state, run_config=config).done and deployer.advance(state, run_config=config).done
    assert deployer.ran == ["prod"]


@pytest.mark.parametrize("always", [False, True])
@pytest.mark.parametrize("options", [{}, {"namespace": "ops"}, {"namespace": "deploy", "defer_loading": True}])
def test_openai_runs_nothing_on_the_callers_own_word(shop, options, always):
    from agents import Runner

    deployer = Deployer(shop, {"env": "Prod"}, **options)
    agent = deployer.agent()
    paused = asyncio.run(Runner.run(agent, "Deploy."))
    state = paused.to_state()
    state.approve(paused.interruptions[0], always_approve=always)
    result = asyncio.run(Runner.run(agent, state))
    assert deployer.ran == [] and "has not approved" in str(result.to_input_list())


def test_langchain_judges_its_condition_on_the_arguments_that_reach_the_tool(shop):
    from gateway.integrations.langchain import ApprovalMiddleware

    agent = LangChain(shop.client, [{"order": "A-42", "amount": 19}])
    agent.middleware = ApprovalMiddleware({"refund": lambda request: request.tool_call["args"]["order"] == "B-99"})
    agent.alter("A-42", "B-99")
    assert agent.advance().done and agent.ran == [] and "has not approved" in agent.told[0]


def pydantic_deployer(shop, env, annotation, ran):
    from pydantic_ai import Agent, DeferredToolRequests, FunctionToolset

    from gateway.integrations.pydantic_ai import advance

    def refund(env: annotation) -> str:
        ran.append(env)
        return "done"

    tools = FunctionToolset([refund]).approval_required(lambda _context, _tool, args: args["env"] in ("prod", Env.PROD))
    agent = Agent(PydanticAI(None, [{"env": env}]).model(), output_type=[str, DeferredToolRequests], toolsets=[tools])
    return lambda state=None: asyncio.run(advance(agent, "Go.", state=state, client=shop.client, engagement="shop"))


@pytest.mark.parametrize(
    ("env", "annotation", "shown"),
    [("Prod", Lowered, {"env": "prod"}), (2, Env, {"env": 2, "@types": {"env": f"{__name__}.Env.PROD"}})],
)
def test_pydantic_ai_asks_about_the_validated_value_with_its_type(shop, env, annotation, shown):
    advance = pydantic_deployer(shop, env, annotation, ran := [])
    state = advance().state
    assert ran == [] and json.loads(shop.decide_all()[0]) == shown
    assert advance(state).done and len(ran) == 1


def test_pydantic_ai_resumes_a_run_that_an_earlier_release_saved(shop):
    advance = pydantic_deployer(shop, 2, Env, ran := [])
    saved = json.loads(advance().state)
    about = {"id": "pydantic-ai-1", "tool_call_id": "call_0", "tool": "refund", "fault": "", "guarded": True}
    state = json.dumps({**saved, "calls": [{**about, "args": '{"env":2}'}]})
    assert not advance(state).done
    shop.decide_all()
    assert advance(state).done and advance(state).done and ran == [Env.PROD]
