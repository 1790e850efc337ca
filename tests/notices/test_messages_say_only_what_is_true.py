from datetime import timedelta

import pytest

from gateway import Client
from gateway.core.record.events import Note
from gateway.services import operate
from tests.delivery.kit import DANA, GATE, LEE, SAM
from tests.support.calls import name_of
from tests.support.proof_kit import hitl


def away(office, quorum, days=3):
    """Lee stands in for Dana."""
    dana = {"sms": DANA, "away_until": str(office.time.date() + timedelta(days=days)), "delegate": "lee"}
    office.set(
        dana=dana,
        lee={"sms": LEE},
        policy={"approvers": ["dana", "sam"], "quorum": quorum, "notify": ["sam"]},
        sam={"sms": SAM},
    )


def heard(office, to=DANA):
    return [text.body for text in office.twilio.sent_to(to) if "for you" in text.body]


@pytest.mark.parametrize(
    ("quorum", "then", "words"),
    [
        (2, [], "for you. You can object until the last approval is in."),
        (2, [("lee", "retract"), ("lee", "approve")], "for you. You can object"),
        (2, [("lee", "retract")], None),
        (2, [("sam", "approve")], "for you. Lee Tanaka and Sam Okoro approved this request."),
        (2, [("sam", "reject")], "for you. Sam Okoro rejected this request."),
        (1, [], "for you.\n"),
    ],
)
@pytest.mark.parametrize("early", [False, True])
def test_someone_who_is_back_hears_how_it_stands_now(office, quorum, then, words, early):
    away(office, quorum)
    office.halt()
    for person, decision in [("lee", "approve"), *then]:
        assert office.answer(person, decision).kind == "accepted"
        office.wait(minutes=1)
    assert heard(office) == []
    away(office, quorum, days=0) if early else office.wait(days=4)
    office.run("acme")
    assert [words in text for text in heard(office)] == ([True] if words else [])


def test_check_and_notices_say_for_whom_a_delegate_answered(office):
    away(office, 1)
    office.halt()
    office.answer("lee")
    office.run()
    assert "Lee Tanaka (for Dana Reyes) approved" in office.twilio.sent_to(SAM)[-1].body
    assert "decided by lee for dana" in hitl(office.root, "check", "acme").out
    assert Client.local(office.root).check("acme").gate.on_behalf_of == {"lee": "dana"}


@pytest.mark.parametrize(
    "said",
    [{}, {"comment": "OK but only 300"}, {"notes": [Note(artifact="assets/plan.md", comment="OK but only 300")]}],
)
def test_operators_hear_of_an_approval_that_has_a_comment(office, said):
    office.set(sam={"sms": SAM}, lee={"sms": LEE}, policy={"approvers": ["dana", "lee"], "quorum": 2})
    office.halt()
    office.answer(**said)
    office.run()
    assert ['with a comment. "OK but only 300"' in text.body for text in office.twilio.sent_to(SAM)] == [True] * len(
        said
    )
    assert len(office.twilio.sent_to(LEE)) == 1


@pytest.mark.parametrize(("answers", "sent"), [(True, 30), (False, 20)])
def test_the_hourly_limit_counts_only_what_she_has_not_answered(office, answers, sent):
    office.set(policy={"match": {"tool": "*"}})
    for number in range(30):
        Client.local(office.root).permit("shop", "refund", {"order": number}, id=f"r-{number}")
        office.run(f"shop/{name_of(f'r-{number}')}")
        if answers:
            office.answer(slug="shop", gate=name_of(f"r-{number}"))
        office.wait(4)
    assert office.texts().count("Approval needed") == sent


def test_a_revoked_person_stays_cut_off_in_later_rounds_until_reminded(office):
    office.halt()
    office.operate(operate.revoke, person="dana")
    for text in ("Another plan.", "A third plan."):
        office.save(text)
        office.wait(minutes=10)
    office.restart()
    office.run("acme")
    assert (office.round(gate=GATE).number, len(office.twilio.sent_to(DANA))) == (3, 1)
    office.operate(operate.remind, person="dana")
    office.save("A fourth plan.")
    office.wait(minutes=10)
    assert len(office.twilio.sent_to(DANA)) == 3
