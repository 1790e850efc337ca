import pytest

from tests.support.calls import name_of
from tests.support.passkey_kit import DEVICES, settings, signed_form
from tests.support.proof_kit import hitl
from tests.support.review_site import words
from tests.support.world import PEOPLE

POLICIES = """\
policies:
  - {match: {tool: refund, args: {amount: {max: 5}}}, approvers: [kim]}
  - match: {tool: refund, args: {amount: {max: 5000}}}
    approvers: [dana, lee]
    editable: [amount, note, to.express]
  - {match: {tool: "*"}, approvers: [kim]}
"""
ARGS = {"order": 2**64 + 1, "amount": 900, "note": "Sorry.\nIt broke.", "to": {"express": True}}


@pytest.fixture(autouse=True)
def policies(shop):
    shop.configure(PEOPLE + POLICIES)


def asked(shop, person="dana"):
    shop.ask(args=ARGS, accept_edits=True)
    return shop.reviewer(person=person)


def test_the_result_has_the_approved_arguments(shop):
    assert asked(shop).post("approve", **{"arg.amount": "450.10", "arg.to.express": "false"}).status_code == 303
    permit = shop.permit(args=ARGS, accept_edits=True)
    assert permit and permit.args == {**ARGS, "amount": 450.1, "to": {"express": False}}
    assert permit.edited == ("amount", "to.express") and hitl(shop.root, "verify").code == 0
    assert shop.permit(args=permit.args, accept_edits=True).next == "already_taken"
    assert "amount was 900, and is now 450.1" in words(shop.reviewer().get())


def test_inputs_that_come_back_as_a_browser_sends_them_are_no_edit(shop):
    asked(shop).post("approve", **{"arg.amount": "900.00", "arg.note": "Sorry.\r\nIt broke.", "arg.to.express": "true"})
    permit = shop.permit(args=ARGS)
    assert permit and (permit.args, permit.edited) == (ARGS, ())


def test_a_caller_that_accepts_no_edits_never_proceeds_with_an_edited_call(shop):
    asked(shop).post("approve", **{"arg.amount": "450"})
    assert [shop.permit(args=ARGS, take=take).next for take in (False, True)] == ["revise", "revise"]
    assert not shop.permit(args={**ARGS, "amount": 450})
    assert shop.permit(args=ARGS, accept_edits=True)


def test_nothing_is_editable_for_such_a_caller(shop):
    shop.ask(args=ARGS)
    dana = shop.reviewer()
    assert "arg.amount" not in dana.form() and dana.post("approve", **{"arg.amount": "450"}).status_code == 422
    assert shop.permit(args=ARGS).next == "wait"


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *(("amount", typed) for typed in ("5000.01", "-1", "3", "", "1,200", "NaN", '"450"', "true", ["1", "2"])),
        ("to.express", "1"),
        ("order", "7"),
    ],
)
def test_an_edit_keeps_its_type_and_its_policy(shop, name, typed):
    refused = asked(shop).post("approve", comment="Half of it.", **{f"arg.{name}": typed})
    assert refused.status_code == 422 and "Half of it." in refused.text
    assert shop.events() == ["opened"]


def test_a_quorum_agrees_on_one_edit(shop):
    shop.configure(PEOPLE + POLICIES.replace("lee]\n", "lee]\n    quorum: 2\n"))
    dana, lee = asked(shop), shop.reviewer(person="lee")
    as_it_was = lee.form()
    dana.post("approve", **{"arg.amount": "450"})
    assert lee.post("approve", as_it_was).status_code != 303
    assert shop.decide(person="lee", channel="sms").kind != "accepted"
    assert "Dana Reyes edited this call" in words(lee.get()) and "arg.amount" not in lee.form()
    assert lee.post("approve").status_code == 303
    assert shop.permit(args=ARGS, accept_edits=True).args["amount"] == 450


def test_a_passkey_signs_the_edit(shop):
    shop.configure(settings("match: {tool: refund}, approvers: [dana], editable: [amount]"))
    dana = asked(shop)
    signed = signed_form(dana, DEVICES["dana"], **{"arg.amount": "450"})
    assert dana.client.post(dana.url, data={**signed, "arg.amount": "899"}).status_code != 303
    signed = signed_form(dana, DEVICES["dana"], **{"arg.amount": "450"})
    assert dana.client.post(dana.url, data=signed).status_code == 303
    assert shop.permit(args=ARGS, accept_edits=True).args["amount"] == 450 and hitl(shop.root, "verify").code == 0


def test_the_agents_words_are_shown_as_its_own_and_not_compared(shop):
    shop.ask(title="A <b>broken</b> kettle", summary="She sent a photo.", refs={"ticket": "T-7"})
    assert shop.ask(title="The kettle broke").next == "wait" and shop.round("shop", name_of("r-1")).number == 1
    said = words(shop.reviewer(person="dana").get())
    assert all(text in said for text in ("agent’s own words", "A <b>broken</b> kettle", "She sent a photo.", "T-7"))
    assert "She sent a photo." in shop.file(".yaml").read_text()
