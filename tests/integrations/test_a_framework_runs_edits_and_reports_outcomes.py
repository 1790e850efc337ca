from contextlib import suppress
from decimal import Decimal
from enum import Enum
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from gateway import Client, GatewayError
from tests.support.scripted_agents import LangChain, OpenAI, PydanticAI
from tests.support.world import PEOPLE

ARGS = {"order": "A-42", "amount": 19}


class AsyncLangChain(LangChain):
    asynchronous = True


class OpenAIWithARule(OpenAI):
    def needs_approval(self, _context, args, _id):
        return args["order"] == "A-42"


class Size(Enum):
    HALF = "half"
    FULL = "full"


class Money(BaseModel):
    value: Decimal
    size: Size


every_framework = pytest.mark.parametrize("framework", [LangChain, AsyncLangChain, OpenAI, OpenAIWithARule, PydanticAI])


def with_policy(shop, rest="editable: [amount]", args="{}"):
    match = "{tool: refund}" if args == "{}" else f"{{tool: refund, args: {args}}}"
    shop.configure(f"{PEOPLE}policies:\n  - {{match: {match}, approvers: [dana], {rest}}}\n")


def approved(shop, framework, args=ARGS, values=None, **settings):
    agent = framework(shop.client, [args])
    vars(agent).update(settings)
    assert [call.next for call in agent.advance().calls] == ["wait"]
    assert len(shop.decide_all(values=values)) == 1
    return agent


def the_call(shop):
    (call,) = shop.client.calls("shop").calls
    return call


@every_framework
@pytest.mark.parametrize(
    ("kind", "given", "test", "path", "typed", "received"),
    [
        (int, 19, "{amount: {max: 50}}", "amount", "15", 15),
        (float, 19, "{amount: {max: 50}}", "amount", "15.5", 15.5),
        (Decimal, 19.99, "{amount: {max: 50}}", "amount", "15.10", Decimal("15.1")),
        (Size, "full", "{amount: {is: [half, full]}}", "amount", "half", Size.HALF),
        (list[int], [1, 2], "{amount.0: {max: 5}}", "amount", "[3, 2, 1]", [3, 2, 1]),
        (
            Money,
            {"value": 19.99, "size": "full"},
            "{amount.value: {max: 50}, amount.size: {is: full}}",
            "amount.value",
            "15",
            Money(value=15, size=Size.FULL),
        ),
    ],
)
def test_an_edit_runs_in_the_tools_own_type(shop, framework, kind, given, test, path, typed, received):
    with_policy(shop, f"editable: [{path}]", test)
    agent = approved(shop, framework, {**ARGS, "amount": given}, {path: [typed]}, amount_type=kind)
    assert agent.advance().done
    assert agent.ran == [("A-42", received)] and type(agent.ran[0][1]) is type(received)
    assert f"`{path}` is " in agent.told[0] and agent.told[0].endswith("refunded")
    assert the_call(shop).outcome == "succeeded"


@every_framework
@pytest.mark.parametrize(("kind", "typed"), [(int, "15.5"), (Annotated[int, Field(ge=10)], "3")])
def test_an_edit_that_the_tools_types_refuse_runs_nothing_and_has_failed(shop, framework, kind, typed):
    with_policy(shop)
    agent = approved(shop, framework, values={"amount": [typed]}, amount_type=kind)
    assert agent.advance().done
    assert agent.ran == [] and f"`amount` is {typed}, not 19" in agent.told[0]
    assert the_call(shop).outcome == "failed"


@every_framework
def test_the_model_hears_of_an_edit_beside_a_result_that_is_not_text(shop, framework):
    with_policy(shop)
    agent = approved(shop, framework, values={"amount": ["15"]}, result={"receipt": 7})
    assert agent.advance().done
    heard = str(agent.messages if framework is PydanticAI else agent.told)
    assert "`amount` is 15, not 19" in heard and "receipt" in heard


@every_framework
def test_a_tools_error_is_reported_without_its_text(shop, framework):
    agent = approved(shop, framework, result=KeyError("sample-secret"))
    if issubclass(framework, OpenAI):
        assert agent.advance().done and agent.told == ["An error occurred while running the tool."]
    else:
        with pytest.raises(KeyError):
            agent.advance()
    assert (the_call(shop).outcome, the_call(shop).outcome_detail) == ("failed", "KeyError")
    with suppress(KeyError):
        agent.advance()
    assert len(agent.ran) == 1


def test_pydantic_ai_reports_an_error_that_a_capability_turns_into_a_result(shop):
    from pydantic_ai.capabilities import AbstractCapability

    class Forgiving(AbstractCapability):
        async def on_tool_execute_error(self, ctx, **_):
            return "Never mind."

    agent = approved(shop, PydanticAI, result=KeyError(), capabilities=[Forgiving()])
    assert agent.advance().done and agent.told == ["Never mind."] and the_call(shop).outcome == "failed"


def test_pydantic_ai_reports_nothing_of_a_tool_that_pauses_again(shop):
    from pydantic_ai import ApprovalRequired

    agent = approved(shop, PydanticAI, result=ApprovalRequired())
    assert not agent.advance().done
    assert {call.outcome for call in shop.client.calls("shop").calls} <= {"unknown", None}


@every_framework
def test_a_report_that_cannot_be_made_hides_no_result(shop, framework, monkeypatch):
    def unavailable(*_):
        raise GatewayError("It does not answer.", kind="unavailable")

    monkeypatch.setattr(Client, "report", unavailable)
    agent = approved(shop, framework)
    assert agent.advance().done and agent.told == ["refunded"] and the_call(shop).outcome == "unknown"


@every_framework
def test_the_reviewer_gets_a_title_and_a_summary(shop, framework):
    words = {"title": lambda tool, args: f"{tool} of {args['order']}", "summary": "It came broken."}
    approved(shop, framework, words=words)
    request = shop.round("shop", the_call(shop).gate).request
    assert (request.title, request.summary) == ("refund of A-42", "It came broken.")


@every_framework
@pytest.mark.parametrize(
    ("policy", "heard"),
    [
        ("{match: {tool: refund}, refuse: Never from an agent.}", "Never from an agent."),
        ("{match: {tool: refund, args: {currency: {is: EUR}}}, approvers: [dana]}", "`currency` is missing"),
    ],
)
def test_a_call_that_nobody_is_asked_about_holds_nothing_up(shop, framework, policy, heard):
    shop.configure(f"{PEOPLE}policies:\n  - {policy}\n")
    agent = framework(shop.client, [ARGS])
    assert agent.advance().done and agent.ran == [] and heard in agent.told[0]


@every_framework
def test_a_call_waits_while_the_settings_need_mending(shop, framework):
    shop.configure("people:\n  dana: {name: Dana Reyes}\npolicies:\n  - {match: {tool: other}, approvers: [dana]}\n")
    agent = framework(shop.client, [ARGS])
    assert [call.next for call in agent.advance().calls] == ["repair"]
    with_policy(shop)
    shop.decide_all()
    assert agent.advance().done and agent.ran == [("A-42", 19)]
