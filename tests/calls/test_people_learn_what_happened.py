import pytest

from gateway import Client, GatewayError
from tests.delivery.kit import DANA
from tests.support.board_site import Board
from tests.support.calls import name_of
from tests.support.proof_kit import hitl
from tests.support.review_site import Reviewer, words


@pytest.fixture
def office(office):
    office.set(policy={"match": {"tool": "refund"}, "standing": {"for": "1d", "calls": 3}})
    return office


def permit(office, id):
    for take in (False, True):
        result = Client.local(office.root).permit("shop", "refund", {"amount": 20}, id=id, take=take)
        office.run("shop", f"shop/{name_of(id)}")
    return result


def report(office, id, ok, detail=""):
    Client.local(office.root).report("shop", id, ok, detail)
    office.run(f"shop/{name_of(id)}")


def approve(office, id, **typed):
    permit(office, id)
    Reviewer(office, slug="shop", gate=name_of(id)).post("approve", **typed)
    assert permit(office, id)


def texts(office):
    return [text.body for text in office.twilio.sent_to(DANA)]


def test_an_outcome_is_unknown_until_it_is_reported_and_then_stays(shop):
    client = Client.local(shop.root)
    shop.approved()
    with pytest.raises(GatewayError, match="has not been taken"):
        client.report("shop", "r-1", True)
    assert shop.permit(take=False).outcome is None and shop.permit().outcome == "unknown"
    shop.tend()
    assert "has not said how it went" in words(shop.reviewer().get())

    for _ in range(2):
        assert hitl(shop.root, "report", "shop", "--id", "r-1", "failed", "--detail", "Card <expired>").code == 0
        shop.tend()
    with pytest.raises(GatewayError, match="reported as failed already"):
        client.report("shop", "r-1", True)
    assert (shop.permit().outcome, shop.permit().outcome_detail) == ("failed", "Card <expired>")
    assert shop.events().count("reported") == 1 and hitl(shop.root, "verify").code == 0
    for said in (words(shop.reviewer().get()), Board(shop).page(f"/e/shop/g/{name_of('r-1')}").words):
        assert "It failed, the agent says." in said and "Card <expired>" in said


def test_she_is_told_of_a_failure_and_not_of_a_success(office):
    for id, ok in (("fine", True), ("broken", False)):
        approve(office, id)
        report(office, id, ok, "Card expired.")
    *requests, failure = texts(office)
    assert len(requests) == 2 and "failed" in failure and "broken" in failure and "/r/" in failure


def test_covered_calls_send_nothing_until_one_fails_or_the_last_is_used(office):
    approve(office, "first", standing="on")
    assert permit(office, "r-0") and permit(office, "r-1") and len(texts(office)) == 1
    for id in ("r-0", "r-1"):
        report(office, id, False)
    assert len(texts(office)) == 2 and "failed" in texts(office)[1]
    assert permit(office, "r-2")
    assert len(texts(office)) == 3 and "standing approval" in texts(office)[2]
    assert not permit(office, "r-3") and len(texts(office)) == 4


def test_she_hears_when_its_time_runs_out(office):
    approve(office, "first", standing="on")
    office.wait(hours=23)
    assert len(texts(office)) == 1
    office.wait(hours=1)
    assert len(texts(office)) == 2 and "standing approval" in texts(office)[1]
