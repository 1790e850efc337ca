"""No watcher runs here, so each pass of the gateway is one that the test makes."""

import pytest
from fastapi.testclient import TestClient

from gateway.api import build_api
from gateway.services.access import tokens
from tests.delivery.kit import DANA


@pytest.fixture
def office(office):
    office.set(policy={"match": {"tool": "refund"}})
    return office


@pytest.fixture
def api(office):
    headers = {"Authorization": f"Bearer {tokens.create(office.gateway, 'agent', ['*'])}"}
    client = TestClient(build_api(office.gateway, office.live_summaries), headers=headers)
    assert client.post("/engagements/shop/permit", json={"tool": "refund", "id": "1"}).json()["next"] == "wait"
    return client


def test_its_caller_finds_it_in_the_roll_up_before_the_watcher_gets_there(api):
    (shop,) = api.get("/status").json()["engagements"]
    assert (shop["slug"], shop["next"]) == ("shop", "wait")


def test_the_board_and_the_messages_hear_of_it_once(office, api):
    heard = []
    office.gateway.listeners.append(lambda slug, snapshot: heard.append(snapshot.call.last.status))
    office.run()
    office.wait(5)
    assert heard == ["pending"] and len(office.twilio.sent_to(DANA)) == 1
