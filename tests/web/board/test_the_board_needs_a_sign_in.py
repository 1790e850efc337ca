from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gateway.services.access import tokens
from gateway.services.access.links import review_link, signin_url
from tests.support.board_site import GATE, Board
from tests.support.world import SETTINGS, World

READS = ["/", "/?q=acme", "/events", "/e/acme", "/e/nobody", GATE, f"{GATE}/rounds/1", f"{GATE}/rounds/1/files/1/0"]
READS += [f"{GATE}/rounds/1/files/1/0/contract-2.yaml", "/metrics"]
WRITES = [GATE, f"{GATE}/review", "/resend", "/signout"]


@pytest.fixture
def board(world):
    board = Board(world)
    world.sync(world.add())
    return board


def test_without_a_session_every_route_says_401_and_names_no_client(world, board):
    stranger = board.stranger()
    name = next(iter(board.client.cookies))
    others = [review_link(world.gateway, "sam", "acme", "design-signoff", 1).token, board.signin.rpartition("/")[2]]
    for value in ["", "x" * 22, *others]:
        stranger.cookies.set(name, value)
        for response in [*map(stranger.get, READS), *map(stranger.post, WRITES)]:
            assert response.status_code == 401, response.url
            assert "acme" not in response.text.lower()
    assert "hitl signin" in stranger.get("/").text


def test_a_link_signs_in_until_it_expires_however_often_it_is_fetched(world, board):
    link = signin_url(world.gateway, world.gateway.settings.people["sam"])
    preview = board.stranger().head(link)
    assert (preview.status_code, preview.headers.get("set-cookie")) == (303, None)
    for browser in (board.stranger(), board.stranger()):
        assert "Acme Corp" in browser.get(link, follow_redirects=True).text
    world.time += timedelta(hours=12)
    refused = board.stranger().get(link)
    assert (refused.status_code, "hitl signin" in refused.text) == (410, True)
    assert browser.get("/").status_code == 200
    world.time += timedelta(days=14)
    assert browser.get("/").status_code == 401


def test_the_cookie_keeps_to_its_gateway(world, board, tmp_path):
    plain = board.signed_in.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Path=/"} <= set(plain.split("; "))
    assert "Secure" not in plain
    other = Board(World(tmp_path / "other", SETTINGS + "public_url: https://gates.example.com/approvals\n"))
    secure = other.signed_in.headers["set-cookie"]
    assert {"Secure", "Path=/approvals"} <= set(secure.split("; "))
    assert other.signed_in.headers["location"] == "/approvals/"
    assert other.page("/approvals/").status == 200
    neighbour = Board(World(tmp_path / "neighbour"))
    assert set(neighbour.client.cookies).isdisjoint(board.client.cookies)


def test_a_session_survives_a_restart_and_ends_at_sign_out(world, board):
    cookies = dict(board.client.cookies)
    world.restart()
    browser = Board(world).stranger()
    browser.cookies.update(cookies)
    assert browser.get("/").status_code == 200
    assert "Max-Age=0" in browser.post("/signout").headers["set-cookie"]
    browser.cookies.update(cookies)
    assert browser.get("/").status_code == 401


@pytest.mark.parametrize("sam", ["  sam: {name: Sam Okoro}\n", ""])
def test_a_demoted_or_removed_operator_is_out_at_once(world, board, sam):
    world.configure(f"people:\n  dana: {{name: Dana Reyes, operator: true}}\n{sam}")
    assert board.page().status == 401
    assert board.stranger().get(board.signin).status_code == 403


def test_metrics_take_a_session_or_a_metrics_token_and_name_nobody(world, board):
    board.delivery_service.work()
    world.time += timedelta(minutes=5)
    world.sync(world.add("broken", "phases: ["))

    def scrape(secret):
        return board.stranger().get("/metrics", headers={"Authorization": f"Bearer {secret}"})

    assert scrape("wrong").status_code == 401
    assert scrape(tokens.create(world.gateway, "agent", ["*"])).status_code == 403
    text = scrape(tokens.create(world.gateway, "scraper", [], metrics=True)).text
    assert text == board.client.get("/metrics").text
    families = text_string_to_metric_families(text)
    assert {(one.name, *one.labels.values()): one.value for family in families for one in family.samples} == {
        ("hitl_engagements",): 2,
        ("hitl_open_gates",): 1,
        ("hitl_oldest_wait_seconds",): 300,
        ("hitl_problems",): 1,
        ("hitl_alerts",): 0,
        ("hitl_scanning",): 0,
        ("hitl_deliveries", "console", "delivered"): 2,
        ("hitl_part_up", "watcher"): 1,
    }
