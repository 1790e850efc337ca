import json

import pytest

from gateway.errors import HitlError
from tests.support.calls import name_of
from tests.support.proof_kit import hitl
from tests.support.world import PEOPLE

POLICIES = """\
policies:
  - {match: {tool: refund, args: {amount: {max: 50}}}, approvers: [dana]}
  - {match: {tool: refund, args: {amount: {max: 5000}}}, approvers: [lee]}
  - {match: {tool: refund}, approvers: [kim]}
  - {match: {tool: ship, args: {to.country: {is: [DE, FR]}, lines.0.count: {min: 1}}}, approvers: [dana]}
  - {match: {tool: write, args: {path: {like: "docs/*"}}}, approvers: [dana]}
  - {match: {tool: "drop_*"}, refuse: Never from an agent.}
  - {match: {tool: "*"}, approvers: [kim]}
"""


@pytest.fixture(autouse=True)
def policies(shop):
    shop.configure(PEOPLE + POLICIES)


@pytest.mark.parametrize(
    ("tool", "args", "asked"),
    [
        ("refund", '{"amount": 50}', "dana"),
        ("refund", '{"amount": 5e1}', "dana"),
        ("refund", '{"amount": 0}', "dana"),
        ("refund", '{"amount": 50.000000000000000000001}', "lee"),
        ("refund", '{"amount": 90000}', "kim"),
        ("refund", '{"amount": -90000}', "kim"),
        ("ship", '{"to": {"country": "FR"}, "lines": [{"count": 1}]}', "dana"),
        ("ship", '{"to": {"country": "fr"}, "lines": [{"count": 1}]}', "kim"),
        ("ship", '{"to": {"country": "FR"}, "lines": [{"count": 0}]}', "kim"),
        ("write", '{"path": "docs/a/b.md"}', "dana"),
        ("write", '{"path": "src/docs/b.md"}', "kim"),
    ],
)
def test_the_first_policy_that_the_arguments_fit_says_who_is_asked(shop, tool, args, asked):
    shop.ask(args=args, tool=tool)
    assert shop.round("shop", name_of("r-1")).policy.people == (asked,)


@pytest.mark.parametrize(
    ("tool", "args", "named"),
    [
        ("refund", {}, "amount"),
        ("refund", {"Amount": 20}, "amount"),
        ("refund", {"amount": 20, "Amount": 9000}, "amount"),
        *(("refund", {"amount": wrong}, "amount") for wrong in ("20", True, None, [20], {"value": 20})),
        ("ship", {"to": "FR", "lines": [{"count": 1}]}, "to.country"),
        ("ship", {"to": {"country": "US"}, "lines": []}, "lines.0.count"),
        ("write", {"path": "docs/../.env"}, "path"),
    ],
)
def test_an_argument_that_cannot_be_tested_never_falls_through(shop, tool, args, named):
    result = shop.permit(args=args, tool=tool)
    assert result.next == "repair" and f"`{named}`" in result.problems[0]
    assert shop.permit(args={"amount": 20}).next == "wait"


def test_a_refusal_is_on_record_and_asks_nobody(shop):
    for _ in range(2):
        refused = shop.permit(tool="drop_table")
        assert (refused.next, refused.comment, refused.waiting_on) == ("stop", "Never from an agent.", ())
        shop.tend()
    assert shop.events() == ["refused"] and hitl(shop.root, "verify").code == 0
    shop.configure(PEOPLE + "policies: [{match: {tool: '*'}, approvers: [dana]}]\n")
    assert shop.ask(tool="drop_table").next == "stop" and shop.events() == ["refused"]


def test_a_new_refusal_stops_a_call_that_was_approved_and_has_not_run(shop):
    shop.approved()
    shop.configure(PEOPLE + "policies: [{match: {tool: refund}, refuse: Frozen for the audit.}]\n")
    assert (shop.permit().next, shop.permit().comment) == ("stop", "Frozen for the audit.")


def test_explain_names_the_policy_and_changes_nothing(shop):
    def explain(tool, args, *more):
        return hitl(shop.root, "explain", "shop", "--tool", tool, "--args", json.dumps(args), *more)

    before = sorted(shop.root.rglob("*"))
    said = explain("refund", {"amount": 80}).text
    assert "Lee Tanaka" in said and "amount is from 0 to 50" in said
    told = explain("refund", {"amount": 80}, "--json").json()
    assert (told["next"], told["line"], [tried["applies"] for tried in told["policies"]]) == ("wait", 8, [False, True])
    assert explain("refund", {}, "--json").json()["next"] == "repair"
    assert "Never from an agent." in explain("drop_table", {}).text
    assert sorted(shop.root.rglob("*")) == before


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("match: {tool: a}, approvers: [dana], standing: {calls: 5}", "`for`"),
        ("match: {tool: a}, approvers: [dana], standing: {for: 1d}, require: passkey", "passkey"),
        ("approvers: [dana], standing: {for: 1d}", "tool"),
        ("match: {args: {amount: {max: 5}}}, approvers: [dana]", "tool"),
        ("match: {tool: a, args: {amount: {max: lots}}}, approvers: [dana]", "number"),
        ("match: {tool: a, args: {amount: {min: 9, max: 5}}}, approvers: [dana]", "min"),
        ("match: {tool: a, args: {amount: {most: 5}}}, approvers: [dana]", "most"),
        ("match: {tool: a}, refuse: Never., approvers: [dana]", "refuse"),
    ],
)
def test_a_policy_that_cannot_work_is_an_error_with_its_line(shop, policy, cause):
    with pytest.raises(HitlError) as raised:
        shop.configure(f"{PEOPLE}policies:\n  - {{{policy}}}\n")
    assert "hitl.yaml, line 7" in str(raised.value) and cause in str(raised.value)


def test_a_person_can_be_removed_beside_a_policy_that_names_nobody(shop):
    shop.configure(PEOPLE + POLICIES.replace("[lee]", "[lee, kim]"))
    assert hitl(shop.root, "people", "remove", "lee").code == 0
    assert "lee" not in (text := (shop.root / "hitl.yaml").read_text()) and "Never from an agent." in text
