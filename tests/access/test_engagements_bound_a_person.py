"""A person's `engagements` bound what they see, hear and do, and where they are asked."""

import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts

from gateway.core.request.call import Call
from gateway.core.settings import Person
from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services import operate
from gateway.services.access.links import review_link
from gateway.services.operator_replies import reply_as
from gateway.web.board import stream
from gateway.web.board.frame import Frame
from gateway.web.site import Site
from tests.support.board_site import GATE, Board
from tests.support.proof_kit import hitl

ID = "design-signoff"
PEOPLE = """\
people:
  sam: {name: Sam Okoro, operator: true}
  kim: {name: Kim Novak, operator: true, engagements: "AC*"}
  dana: {name: Dana Reyes, engagements: [acme]}
  zed: {name: Zed Zebra, engagements: ["zebra*"]}
"""
ZEBRA = "client: Zebra Holdings\nhitl_gates:\n  design-signoff: {status: halted, artifacts: [assets/plan.md]}\n"
FORM = {"act": "dismiss", "reason": "Because.", "every": "1", "text": "Yes.", "person": "zed"}


@pytest.fixture
def board(world):
    world.configure(PEOPLE + "policies: [{approvers: [dana, zed]}, {approvers: zebra-typo}]")
    made = Board(world, "kim")
    world.sync(world.add())
    for slug in ("zebra", "zebra-decided", "zebra-gone"):
        world.sync(world.add(slug, ZEBRA))
    assert world.answer("zed", "reject", slug="zebra-decided").recorded
    shutil.rmtree(world.path("zebra-gone").parent)
    made.live_summaries.put("zebra-gone", None)
    made.delivery_service.work()
    return made


def test_no_route_shows_or_changes_anything_of_another_client(world, board):
    records = {path: path.read_bytes() for path in world.root.rglob("zebra*/**/*.yaml")}
    routes = [(method, route.path) for route in iter_route_contexts(board.app.routes) for method in route.methods or ()]
    assert len([path for _, path in routes if "{slug}" in path]) > 15
    for method, path in routes:
        slugs = ("acme", "zebra", "zebra-gone") if "{slug}" in path else ("acme",)
        for slug in () if path in ("/events", "/signout") else slugs:
            values = {"slug": slug, "gate": ID}
            url = re.sub(r"\{(\w+)[^}]*\}", lambda name, values=values: values.get(name[1], "1"), path)
            response = board.client.request(method, url, data=FORM if method == "POST" else None)
            if "{slug}" in path and slug != "acme":
                assert response.status_code == 404, (method, url)
                assert method == "HEAD" or "on your board" in response.text
            else:
                assert "zebra" not in response.text.lower(), (method, url)
    assert records and records == {path: path.read_bytes() for path in records}
    assert board.client.get("/metrics").status_code == 401


def test_a_new_route_is_shut_until_it_says_that_it_narrows_itself(world, monkeypatch):
    def add_routes(router, *_):
        router.get("/new")(lambda: "all clients")
        router.get("/new/{slug}")(lambda slug: slug)

    monkeypatch.setattr(stream, "add_routes", add_routes)
    world.configure(PEOPLE)
    for who, statuses in (("kim", [403, 404, 200]), ("sam", [200, 200, 200])):
        client = Board(world, who).client
        assert [client.get(url).status_code for url in ("/new", "/new/zebra", "/new/acme")] == statuses


def test_lists_counts_and_searches_hold_only_her_clients(world, board):
    whole = Board(world)
    for slug in ("acme", "zebra", "zebra-decided"):
        world.sync(slug)
    views = ("", "waiting", "attention", "engagements", "decisions", "turnaround")
    for address in (*(f"/?view={view}" for view in views), "/?q=holdings", "/turnaround.csv", "/finished"):
        assert "zebra" in whole.client.get(address).text.lower(), address
        assert "zebra" not in board.client.get(address).text.lower(), address
    assert "1 gate is waiting" in board.page().words and "2 gates are waiting" in whole.page().words


def test_her_stream_does_not_stir_for_another_client(world, board):
    frame = Frame(Site(world.gateway, board.live_summaries, None, None, dict))
    request = SimpleNamespace(state=SimpleNamespace(session=SimpleNamespace(operator=Person(id="kim", name=""))))
    before = frame.version(request)
    world.answer("zed", slug="zebra")
    assert frame.version(request) == before
    world.answer("dana")
    assert frame.version(request) != before


def test_she_sees_and_resends_no_failed_message_of_another_client(world, board):
    service = board.delivery_service
    for slug in ("acme", "zebra"):
        [theirs] = service.deliveries(slug, ID)
        service._outbox.update(theirs.id, lambda effect, _: replace(effect, state="failed", cause="No such number."))
    board.live_summaries.touch()
    words = board.page("/?view=attention").words
    assert (words.count("No such number."), "Zebra" in words) == (1, False)
    board.client.post("/resend", data={"every": "1"})
    assert [one.engagement for one in service.failures()] == ["zebra"]
    assert "There is no such delivery." in board.client.post("/resend", data={"delivery": theirs.id}).text


@pytest.mark.parametrize(
    ("own", "theirs", "oversees"),
    [("*", "a?", True), ("ac*", "ACME*", True), ("a?", "ab", True), ("a?", "a*", False), ("ac*", "*", False)],
)
def test_a_passkey_is_for_an_operator_who_has_all_of_its_owners_engagements(own, theirs, oversees):
    one, other = (Person(id="", name="", engagements=(pattern,)) for pattern in (own, theirs))
    assert one.oversees(other) is oversees


def test_she_cannot_pin_for_someone_who_reaches_further(board):
    for person in ("sam", "zed", "nobody"):
        assert "not on your board" in board.client.post("/passkeys", data={"person": person}).text
    assert "has no passkey" in board.client.post("/passkeys", data={"person": "dana"}).text


def test_acts_stay_within_bounds_on_the_command_line_too(world, board):
    for command in (
        *(f"{act} zebra {ID}" for act in ("dismiss", "reopen", "remind", "adopt")),
        f"reassign zebra {ID} --to sam",
        f"revoke zebra {ID} --person zed",
        "forget zebra-gone --yes",
    ):
        result = hitl(world.root, *command.split(), "--reason", "Because.", "--as", "kim")
        assert result.code == 1 and "not among the `engagements` of Kim" in result.text, command
    kim, sam = (world.gateway.settings.people[name] for name in ("kim", "sam"))
    with pytest.raises(HitlError, match="not among"):
        operate.dismiss(world.gateway, "zebra", ID, by=kim, via="board", reason="Because.")
    with pytest.raises(HitlError, match="not among"):
        reply_as(world.gateway, "zebra", ID, "Yes.", None, by=kim)
    with pytest.raises(HitlError, match="not among the `engagements` of `zed`"):
        operate.reassign(world.gateway, "acme", ID, old="dana", new="zed", by=sam, via="board", reason="Because.")
    assert board.act("reassign", person="dana", to="sam").status_code == 303


@pytest.mark.parametrize(
    ("more", "asked"),
    [
        ("", {"sam"}),
        ("policies: [{approvers: [dana, zed]}]", {"zed"}),
        ("policies: [{approvers: zed, escalate: {after: 1h, to: [dana, sam]}}]", {"zed", "sam"}),
        ("  al: {away_until: 2030-01-01, delegate: dana}\npolicies: [{approvers: al}]", {"al"}),
        ("  al: {engagements: []}\n  bo: {engagements: }\npolicies: [{approvers: [al, bo, zed]}]", {"zed"}),
        ("policies: [{approvers: [dana, zed], quorum: all}]", set()),
    ],
)
def test_nobody_is_asked_outside_their_engagements(world, more, asked):
    world.configure(PEOPLE + more)
    board = Board(world)
    world.later(world.add("zebra", ZEBRA), hours=2)
    board.delivery_service.work()
    assert {one.person for one in board.delivery_service.deliveries("zebra", ID)} == asked
    if asked:
        assert {world.answer(who, slug="zebra").kind for who in ("dana", "kim")} == {"forbidden"}
        assert not re.search(r"\b(dana|kim)\b", world.path("zebra", f"hitl/{ID}.yaml").read_text())
    else:
        assert world.status("zebra") == "blocked" and "among their `engagements`" in str(to_json(world.check("zebra")))


def test_a_tool_call_goes_by_the_same_bounds(world):
    world.configure(PEOPLE + "policies: [{match: {tool: pay}, approvers: [dana, zed]}]")
    for tool, asked in (("pay", ("zed",)), ("other", ("sam",))):
        assert (
            world.gateway.settings.policy_for("zebra", "", call=Call.of("any", tool, {}) if tool else None)
            .stages[0]
            .approvers
            == asked
        )


def test_narrowing_shuts_a_link_that_was_sent(world, board):
    url = f"/r/{review_link(world.gateway, 'dana', 'acme', ID, 1).token}"
    assert board.stranger().get(url).status_code == 200
    world.configure(PEOPLE.replace("[acme]", "[other]") + "policies: [{approvers: [dana, zed]}]")
    assert {board.stranger().get(url + below).status_code for below in ("", "/files/1/0")} == {403}
    assert {world.answer("dana", one, comment="Why?").kind for one in ("approve", "question")} == {"forbidden"}
    assert "Blocked" in board.page(GATE).words


@pytest.mark.parametrize("narrowed", ["never", "before the answer", "while the notice waits"])
def test_no_notice_reaches_an_operator_of_other_clients(office, narrowed):
    sam = {"sms": "+12025550143"}
    office.set(sam={**sam, "engagements": "zebra" if narrowed == "before the answer" else "acme"})
    office.halt()
    office.answer("dana", "reject")
    if narrowed == "while the notice waits":
        office.set(sam={**sam, "engagements": "zebra"})
    office.run("acme")
    about_acme = [text for text in office.twilio.sent_to(sam["sms"]) if "Acme" in text.body]
    assert len(about_acme) == (narrowed == "never")
