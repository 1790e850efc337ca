import uuid
from decimal import Decimal

import pytest

from e2e.support.integrations import Reviewed
from gateway import Client, Pending, gated
from tests.support.scripted_agents import LangChain, OpenAI, PydanticAI
from tests.support.world import PEOPLE, Project

POLICIES = """\
policies:
  - {match: {tool: refund, args: {amount: {max: 50}}}, approvers: [dana], standing: {for: 1d}}
  - {match: {tool: shell, args: {command: {like: "echo *"}}}, approvers: [dana], standing: {for: 1d}}
  - {match: {tool: "*"}, approvers: [dana]}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Reviewed(tmp_path_factory.mktemp("project")) as made:
        Project(made.root, PEOPLE + POLICIES)
        made.secret = made.token("all", "*")
        yield made.start()


@pytest.fixture(params=["local", "remote"])
def client(request, project):
    return Client.local(project.root) if request.param == "local" else Client.remote(project.url, project.secret)


@pytest.fixture
def slug():
    return f"shop-{uuid.uuid4().hex[:8]}"


def outcomes_of_covered(client, slug):
    return [call.outcome for call in client.calls(slug).calls if call.covered_by]


@pytest.mark.parametrize("framework", [LangChain, OpenAI, PydanticAI])
def test_in_a_framework(project, client, slug, framework):
    agent = framework(client, *([{"order": "A-42", "amount": amount}] for amount in (19, 20, 21, 900)))
    agent.where["engagement"] = slug
    project.answer(slug, agent.advance().calls[0].gate, standing=True)
    assert [call.args["amount"] for call in agent.advance().calls] == [900]
    assert [amount for _, amount in agent.ran] == [19, 20, 21]
    assert outcomes_of_covered(client, slug) == ["succeeded"] * 2


def test_of_a_function(project, client, slug):
    @gated(client, slug)
    def refund(amount: Decimal):
        return amount

    with pytest.raises(Pending) as pending:
        refund(Decimal("19.99"))
    project.answer(slug, pending.value.permit.gate, standing=True)
    assert refund(Decimal("20.01")) == Decimal("20.01")
    assert outcomes_of_covered(client, slug) == ["succeeded"]


def test_of_a_command(project, slug):
    client, files = Client.local(project.root), Project(project.root, None)
    assert files.hitl("run", slug, "--id", "d-1", "--", "echo", "first").returncode == 10
    project.answer(slug, client.permit(slug, "shell", {}, id="d-1").gate, standing=True)
    assert files.hitl("run", slug, "--id", "d-2", "--", "echo", "second").stdout == "second\n"
    assert outcomes_of_covered(client, slug) == ["succeeded"]
