import pytest

from gateway.errors import HitlError
from gateway.services import operate
from tests.delivery.kit import DANA, LEE, SAM, SMALL
from tests.standins.server import code_in, link_in

TEAM = {"sam": {"sms": SAM}, "lee": {"sms": LEE}}
WHAT = '"Design signoff" for Acme Corp'
NOT_NEEDED = "Your answer is no longer needed."


def told(office, to):
    """The first line of each text that is no request."""
    office.run()
    return [text.body.splitlines()[0] for text in office.twilio.sent_to(to) if " asks you " not in text.body]


def test_an_answer_on_the_web_gets_one_receipt_with_the_same_link_and_no_code(office):
    office.set(max_messages_per_hour=2, policies=[{"approvers": ["dana"]}])
    office.halt()
    for _ in range(2):
        office.answer()
        office.run()
    request, receipt = (text.body for text in office.twilio.sent_to(DANA))
    assert receipt.startswith(f"Recorded: you approved {WHAT}. If that was not you, tell Sam Okoro at once.")
    assert link_in(receipt) == link_in(request) and code_in(request) not in receipt.replace(link_in(receipt), "")
    # The receipt uses none of the hour, and the limit does not hold the next one.
    office.halt("beta", SMALL.format("beta"))
    office.answer(slug="beta")
    office.run()
    assert office.texts() == ["Approval needed", "Recorded"] * 2


@pytest.mark.parametrize(
    ("settings", "channel"),
    [
        ({"policy": {"receipts": True}}, "sms"),
        ({"policy": {"receipts": False}}, "web"),
        ({"policy": {"receipts": None}, "receipts": False}, "web"),
    ],
)
def test_no_receipt_for_a_reply_or_when_they_are_turned_off(office, settings, channel):
    office.set(**settings)
    office.halt()
    office.answer(channel=channel)
    assert told(office, DANA) == []


@pytest.mark.parametrize(
    ("notify", "hears"),
    [
        (None, {"reject": SAM, "expire": SAM}),
        ([], {}),
        (["lee"], dict.fromkeys(("approve", "request_changes", "reject", "expire"), LEE)),
        ({"approved": ["lee"], "changes_requested": "sam"}, {"approve": LEE, "request_changes": SAM}),
    ],
)
def test_notify_says_who_hears_each_outcome_and_only_operators_get_the_comment(office, notify, hears):
    office.set(**TEAM, policy={"expire_after": "1h", "notify": notify})
    words = {"approve": "approved", "request_changes": "asked for changes to", "reject": "rejected"}
    for outcome in (*words, "expire"):
        office.halt(outcome, SMALL.format(outcome))
        if outcome in words:
            office.answer("dana", outcome, slug=outcome, comment="" if outcome == "approve" else "Too dear.")
            text = f'Dana Reyes {words[outcome]} "Design signoff" for Sample {outcome}.'
        else:
            office.wait(hours=1)
            text = 'The request "Design signoff" for Sample expire expired with no decision.'
        for to, more in ((SAM, " Comment: Too dear." * (outcome in ("request_changes", "reject"))), (LEE, "")):
            heard = [one for one in told(office, to) if f"Sample {outcome}" in one]
            assert heard == [text + more] * (hears.get(outcome) == to)


def test_a_slip_in_notify_is_named_with_its_line(office):
    with pytest.raises(HitlError, match=r"line \d+.*aproved"):
        office.set(policy={"notify": {"aproved": ["lee"]}})
    office.set(policy={"notify": ["nobody"]})
    [problem] = office.gateway.settings.unknown_names
    assert problem.line and "`notify` names `nobody`" in problem.message


def test_the_others_of_a_stage_are_released_when_it_is_done_and_later_stages_hear_nothing_early(office):
    office.set(**TEAM, policies=[{"stages": [{"approvers": ["sam", "lee"]}, {"approvers": ["dana"]}]}])
    office.halt()
    office.answer("sam", channel="sms")
    assert (told(office, LEE), told(office, DANA)) == ([f"Sam Okoro approved {WHAT}. {NOT_NEEDED}"], [])
    office.answer("dana", channel="sms")
    assert (len(told(office, LEE)), told(office, SAM)) == (1, [])


def test_nobody_is_released_while_their_answer_may_still_count(office):
    office.set(**TEAM, policy={"approvers": ["dana", "sam", "lee"], "quorum": 2})
    office.halt()
    office.answer("dana", channel="sms")
    office.save("Another plan.\n")
    assert told(office, LEE) == []
    # Lee has heard only of the first version, whose link leads to this one.
    office.answer("dana", channel="sms")
    office.answer("sam", channel="sms")
    assert told(office, LEE) == [f"Dana Reyes and Sam Okoro approved {WHAT}. {NOT_NEEDED}"]


def test_a_withdrawal_and_a_new_policy_release_people_too(office):
    office.set(**TEAM, policy={"approvers": ["dana", "lee"]})
    office.halt()
    office.set(**TEAM)
    office.run("acme")
    assert told(office, LEE) == [f"The request {WHAT} goes to someone else. {NOT_NEEDED}"]
    office.edit("acme", "awaiting_approval", "running")
    office.run("acme")
    office.wait(3, step=1)
    assert told(office, DANA) == [f"The request {WHAT} was withdrawn. {NOT_NEEDED}"]


def test_someone_who_never_got_the_request_is_not_told_of_its_end(office):
    office.time = office.time.replace(year=office.time.year + 1, hour=22, minute=0)
    office.set(lee={"sms": LEE, "timezone": "UTC", "quiet_hours": "21:00-08:00"}, policy={"approvers": ["dana", "lee"]})
    office.halt()
    office.answer()
    office.wait(hours=11, step=3600)
    assert office.twilio.sent_to(LEE) == []


def test_a_notice_never_brings_a_revoked_link_back(office):
    office.set(**TEAM, policy={"approvers": ["dana", "lee"]})
    office.halt()
    office.operate(operate.revoke, person="lee")
    office.answer()
    assert len(told(office, LEE)) == 1 and "http" not in office.twilio.sent_to(LEE)[-1].body
