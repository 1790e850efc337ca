"""Neither a crowd nor a long past makes one message cost more."""

import json

from gateway.services.access.links import issue
from gateway.services.reconcile import reconcile
from gateway.store.state.ledger import SCHEMA
from tests.delivery.kit import DANA
from tests.support.past_messages import add_past_messages


def steps_of_the_database(office, slug):
    """For a start, a halt, an answer, a digest, the board's failures, a sign-in and an idle tick."""
    steps = []
    office.restart()
    with office.gateway.database.read(SCHEMA) as connection:
        connection.set_progress_handler(lambda: steps.append(1), 1)
    office.halt(slug)
    office.halt(f"{slug}-past-the-limit")
    office.wait(10, step=2)
    for name in (slug, f"{slug}-past-the-limit"):
        assert office.answer(slug=name).kind == "accepted"
        office.run(name)
    office.delivery_service.failures()
    issue(office.gateway, "signin", "sam")
    office.wait(1)
    connection.set_progress_handler(None, 1)
    office.wait(hours=25)
    return len(steps)


def test_no_statement_walks_through_the_past(office, twilio):
    office.set(policy={"receipts": True, "expire_after": "7d"}, max_messages_per_hour=1)
    before = steps_of_the_database(office, "first")
    add_past_messages(office.gateway, 5000, office.time)
    assert steps_of_the_database(office, "second") < before + 2000
    assert sum("your inbox" in text.body for text in twilio.messages) == 2


def test_the_requests_of_a_round_share_the_reading_that_planned_them(office, twilio, monkeypatch):
    people = {f"p{number}": {"sms": f"+120255501{number}"} for number in range(10, 22)}
    policy = {"approvers": [*people], "quorum": "all"}
    office.write_settings(json.dumps({"people": people, "policies": [policy], "channels": {"sms": twilio.settings}}))
    office.restart()
    reconcile(office.gateway, office.add())
    monkeypatch.setattr(office.gateway, "snapshot", None)
    office.delivery_service.work()
    assert len(twilio.messages) == len(people)


def test_a_request_that_changes_just_before_it_leaves_is_read_again(office, twilio):
    reconcile(office.gateway, office.add())
    office.write("acme", "assets/plan.md", "Another plan.")
    office.delivery_service.work()
    assert not twilio.messages
    office.run("acme")
    assert ["round 2" in text.body for text in twilio.sent_to(DANA)] == [True]
