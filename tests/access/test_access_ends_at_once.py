"""Deleting a person, taking `operator: true` away and signing out each end all that hung on them."""

import os
import sqlite3
from dataclasses import replace

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from gateway.cli.options import source
from gateway.presentation.results import to_json
from gateway.server import Server
from gateway.services.access.links import issue, review_link
from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.services.doctor.audience import check_audience
from gateway.services.doctor.people import check_approvers, who_is_asked
from gateway.store.state import database
from gateway.store.state.server_lock import running_at
from gateway.web.app import build_app
from tests.support.board_site import GATE, Board, Page
from tests.support.world import AT_ONCE, PEOPLE, SETTINGS

ID = "design-signoff"
DANA = "  dana: {name: Dana Reyes}\n"
WITHOUT_DANA = PEOPLE.replace(DANA, "")


@pytest.mark.parametrize(
    "rest",
    [
        "policies: [{approvers: [dana, lee], quorum: all}]",
        "policies: [{approvers: [dana, lee], quorum: 2}]",
        "policies: [{stages: [{approvers: lee}, {approvers: dana}]}]",
        "groups: {client: [dana, lee]}\npolicies: [{approvers: client, quorum: all}]",
    ],
)
def test_a_gate_that_needs_her_is_blocked_and_her_place_can_be_given_away(world, rest):
    world.configure(PEOPLE + rest)
    world.sync(world.add())
    board = Board(world)
    link = review_link(world.gateway, "dana", "acme", ID, 1)
    world.answer("lee")
    world.configure(WITHOUT_DANA + rest)
    world.sync()
    world.sync(world.add("later"))
    assert (world.status(), world.status("later"), world.round("later")) == ("blocked", "blocked", None)
    assert board.stranger().get(f"/r/{link.token}").status_code == 403
    assert world.answer("dana").kind == "forbidden"
    assert "`people` has no `dana`" in str(to_json(world.check()))
    assert "who is not in people" in board.page().words
    board.act("reassign", person="dana", to="kim")
    world.sync()
    assert world.answer("kim").round.status == "approved"


def test_her_approval_stops_counting_and_a_gate_that_can_do_without_her_goes_on(world):
    rest = "policies: [{approvers: [dana, lee, kim], quorum: 2}]"
    world.configure(PEOPLE + rest)
    world.sync(world.add())
    world.answer("dana")
    world.configure(WITHOUT_DANA + rest)
    assert [world.answer(who).round.status for who in ("lee", "kim")] == ["pending", "approved"]


@pytest.mark.parametrize(
    ("people", "policy", "key", "warning"),
    [
        ("", "approvers: [lee, danna]", "approvers", ""),
        ("", "approvers: [lee, client], quorum: 5", "approvers", "has no client"),
        ("", "approvers: lee, notify: {approved: dana}", "approved", ""),
        ("", "approvers: lee, escalate: {after: 1h, to: dana}", "to", "cannot be escalated"),
        ("  al: {away_until: 2030-01-01, delegate: dana}\n", "approvers: al", "delegate", "delegate has no access"),
        ("", "approvers: dana, require: passkey", "approvers", "has no dana"),
        ("", "approvers: dana, decide_via: sms", "approvers", "has no dana"),
    ],
)
def test_a_name_that_fits_nobody_loads_and_is_pointed_out(world, people, policy, key, warning):
    world.configure(f"{WITHOUT_DANA}{people}policies: [{{{policy}}}]")
    board, settings = Board(world), world.gateway.settings
    world.later(world.add(), hours=2)
    board.delivery_service.work()
    [finding, *_] = (
        *check_approvers(settings),
        *check_audience(settings, world.now()),
    )
    assert finding.status == "failed" and "hitl.yaml, line " in finding.text and f"`{key}` names" in finding.text
    assert "who is not in people" in board.page().words
    assert warning in board.page(GATE).words
    assert "dana" not in {one.person for one in board.delivery_service.deliveries("acme", ID)}
    assert [*who_is_asked(ConfiguredChannels(settings), "acme", ID, world.now())]


def test_her_reply_code_decides_nothing(office):
    office.halt()
    code = review_link(office.gateway, "dana", "acme", ID, 1).code
    office.write_settings((office.root / "hitl.yaml").read_text().replace('"dana": {', '"dora": {'))
    office.gateway.settings = settings = office._settings()
    office.delivery_service.configure(settings)
    assert "Nothing was recorded" in office.reply(f"APPROVE {code}")
    assert office.round().votes == []


class Running:
    """A server whose ticks the test makes."""

    def __init__(self, world):
        self.world, self.saves = world, 0
        self.server = Server(source(None, world.root, serving=True), adjust=lambda one: replace(one, port=0))
        self.gateway = self.server.gateway
        self.client = TestClient(build_app(self.server.site, api=FastAPI()), follow_redirects=False)
        self.signin = f"/signin/{issue(self.gateway, 'signin', 'sam').token}"
        self.inbox = f"/inbox/{issue(self.gateway, 'inbox', 'dana').token}"
        self.client.get(self.signin)

    def save(self, text):
        self.world.write_settings(text)
        self.saves += 1
        os.utime(self.world.root / "hitl.yaml", (self.saves, self.saves))
        self.server._tick()

    def statuses(self):
        return [self.client.get(address).status_code for address in ("/", self.signin, self.inbox)]


@pytest.fixture
def running(world, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT", 0.01)
    made = Running(world)
    made.server.gateway.sightings.delays = AT_ONCE
    with made.server._resources:
        yield made


LESS = SETTINGS.replace(DANA, "").replace(", operator: true", "")


@pytest.mark.parametrize("mistake", ["", "link_lifetime: soon\n"])
def test_putting_access_back_revives_nothing_even_if_the_edit_was_refused(running, mistake):
    assert running.statuses() == [200, 303, 200]
    running.save(LESS + mistake)
    assert running.statuses() == [401, 403, 403]
    running.save(SETTINGS)
    assert running.statuses() == [401, 410, 410]
    running.client.get(f"/signin/{issue(running.gateway, 'signin', 'sam').token}")
    assert running.client.get("/").status_code == 200


def test_a_refused_edit_grants_nothing(running):
    running.save(SETTINGS.replace("Reyes}", "Reyes, engagements: [a*]}"))
    running.save(SETTINGS.replace("Reyes}", "Reyes, operator: true, engagements: [ab, b]}\n  al: {}") + "listen: x\n")
    people = running.gateway.settings.people
    assert (people["dana"].operator, people["dana"].engagements, "al" in people) == (False, ("ab",), False)


def test_a_locked_database_only_delays_the_writing(running, world):
    state_dir, alerts = running.gateway.settings.state_dir, lambda: running.server.live_summaries.alerts
    other = sqlite3.connect(state_dir / database.FILE_NAME, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    running.save(LESS)
    running.save(SETTINGS + "public_url: http://gates.example.com\n")
    assert running.statuses() == [401, 410, 410]
    assert (running_at(state_dir), "unwritten" in alerts()) == ("http://gates.example.com", True)
    other.close()
    running.server._tick()
    assert "unwritten" not in alerts()
    assert world.gateway.links.by_token(running.signin.rpartition("/")[2]).revoked


@pytest.mark.parametrize("end", ["signing out", "time", "another operator"])
def test_the_review_buttons_link_and_round_pages_end_with_the_sign_in(world, end):
    world.configure(SETTINGS.replace("Novak", "Novak, operator: true"))
    world.sync(world.add())
    board = Board(world)
    url = board.client.post(f"{GATE}/review").headers["location"]
    sent = f"/r/{review_link(world.gateway, 'sam', 'acme', ID, 1).token}"
    form = Page(board.client.get(url)).forms[0][1]
    for address in (url, f"{GATE}/rounds/1"):
        for page in (address, f"{address}/files/1/0"):
            assert f'data-access="{address}/access"' in board.client.get(page).text
        assert board.client.get(f"{address}/access").status_code == 204
    if end == "time":
        world.later(days=15)
    elif end == "signing out":
        board.client.post("/signout")
    else:
        board.client.get(f"/signin/{issue(world.gateway, 'signin', 'kim').token}")
    assert board.client.post(url, data={**form, "decision": "approve"}).status_code == 410
    assert {board.client.get(url + below).status_code for below in ("", "/access", "/files/1/0")} == {410}
    assert world.round().votes == []
    assert board.client.post(sent, data={**form, "decision": "approve"}).status_code == 303
    assert "data-access" not in board.client.get(sent).text
