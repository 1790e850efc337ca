import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta

import pytest

from gateway.cli.options import load
from gateway.core.request.call import Call
from gateway.errors import HitlError
from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.services.setup.pairing import pair
from gateway.store.state import pairings
from gateway.store.state.server_lock import hold_server_lock, note_address
from tests.standins.server import wait_until
from tests.standins.slack import Slack
from tests.standins.telegram import Telegram
from tests.support.calls import name_of
from tests.support.proof_kit import hitl

TEXT = """\
# Sample people
people:
    sam:   {name: Sam Okoro, operator: yes}   # the owner
    lee:
        name: 'Lee Tanaka'
        delegate: kim
    kim: {name: Kim Novak}

groups: {leads: [lee, kim]}
policies:
    # Only the leads
    -   match: {gate: go-live}
        approvers: kim
    # The rest
    -   approvers: [leads, sam]
"""


@pytest.fixture
def people(world):
    world.write_settings(TEXT)
    return lambda *args: hitl(world.root, "people", *args)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_adding_and_removing_keep_every_other_byte(world, people, encoding, newline):
    file, before = world.root / "hitl.yaml", TEXT.replace("\n", newline).encode(encoding)
    file.write_bytes(before)
    name, url = "Zoë: #1 'no'", "ntfys://sample-token@ntfy.example.com/zoe"
    assert people("add", "no", "--name", name, "--sms", "+12025550142", "--apprise", url).code == 0
    added = load(None, world.root, serving=True).people["no"]
    assert (added.name, [value.text for value in added.addresses.values()]) == (name, ["+12025550142", url])
    assert "sample-token" not in file.read_bytes().decode(encoding) + people("list").out
    assert people("list", "--json").json()["people"][-1]["addresses"] == {
        "sms": "+12025550142",
        "apprise": "ntfys://...",
    }
    assert (people("remove", "no").code, file.read_bytes()) == (0, before)
    assert "sample-token" not in (world.root / ".hitl/secrets.env").read_text()
    assert people("add", "dana", "--name", "Dana", "--approves", "acme*").code == 0
    assert set(TEXT.splitlines()) <= set(file.read_bytes().decode(encoding).splitlines())


def test_a_client_is_asked_at_their_own_gates_and_not_at_council_halts(world, people):
    def asked(slug, gate):
        return load(None, world.root).policy_for(slug, gate).stages[0].approvers

    for person, flag in (("dana", "--approves=acme*"), ("pat", "--approves=acme*"), ("ana", "--operator")):
        assert people("add", person, "--name", person.title(), flag).code == 0
    assert [asked("acme-shop", gate) for gate in ("design", "go-live", "meta-council")] == [
        ("dana", "pat"),
        ("kim",),
        ("sam", "ana"),
    ]
    assert asked("other", "design") == ("lee", "kim", "sam")
    assert "    # The rest\n    -   approvers: [leads, sam]" in (world.root / "hitl.yaml").read_text()


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("add", "kim", "--name", "Kim"), "--update"),
        (("add", "leads", "--name", "Leads"), "both a group and a person"),
        (("add", "a b", "--name", "A"), "cannot be an id"),
        (("add", "dana", "--name", "${HOME}"), "as a variable"),
        (("add", "dana", "--name", "Dana", "--sms", "555"), "not a whole phone number"),
        (("add", "dana", "--name", "Dana", "--timezone", "Europe/Lisboa"), "Europe/Lisbon"),
        (("add", "dana", "--name", "Dana", "--pair", "slack"), "hitl setup --channel slack"),
        (("remove", "kimm"), "Did you mean `kim`"),
        (("remove", "sam"), "last operator"),
        (("remove", "kim"), "Line 13 names only `kim`"),
    ],
)
def test_what_is_refused_changes_nothing(world, people, args, words):
    done = people(*args)
    assert (done.code, words in done.text, (world.root / "hitl.yaml").read_text()) == (1, True, TEXT), done.text


def test_a_successor_takes_each_place(world, people):
    assert people("remove", "kim", "--replace-with", "lee").code == 0
    expected = TEXT.replace("        delegate: kim\n    kim: {name: Kim Novak}\n", "").replace(", kim]", "]")
    assert (world.root / "hitl.yaml").read_text() == expected.replace("approvers: kim", "approvers: lee")


def test_the_first_person_does_not_displace_this_account(world, people):
    world.write_settings("version: 1\n")
    people("add", "dana", "--name", "Dana")
    settings = load(None, world.root)
    assert [one.id for one in settings.operators] == [settings.login]


def code_of(office):
    with office.gateway.database.read(pairings.SCHEMA) as connection:
        return next((row["code"] for row in connection.execute("SELECT code FROM pairings")), None)


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize(("kind", "sender", "stranger"), [(Telegram, "4711", "99"), (Slack, "U0PAT", "U0ELSE")])
def test_pairing_finds_the_id(office, kind, sender, stranger, running):
    name, stop = kind.__name__.lower(), threading.Event()
    with kind() as chat, ThreadPoolExecutor() as pool:
        office.set(channels={name: chat.settings})
        with hold_server_lock(office.gateway.settings) if running else nullcontext() as note:
            if running:
                note_address(note, office.gateway.settings)
                channel = ConfiguredChannels(office.gateway.settings).channels[name]
                pool.submit(channel.listen, office.delivery_service.reply_handler(name), stop)

            def person():
                code = wait_until(lambda: code_of(office))
                chat.write(stranger, "PAIR-2222222222")
                chat.write(sender, f"/start {code}" if kind is Telegram else f" {code.lower()}")

            sending = pool.submit(person)
            done = hitl(office.root, "people", "add", "pat", "--name", "Pat", "--pair", name, "--wait", "30s")
            stop.set()
        sending.result()
        assert done.code == 0 and "PAIR-" in done.out, done.text
        assert "will arrive here" in chat.wait_for(1, to=sender).text and not chat.sent_to(stranger)
    assert load(None, office.root).people["pat"].addresses[name].text == sender and code_of(office) is None


def test_an_answer_that_waits_at_the_provider_is_not_lost_to_pairing(office):
    with Telegram() as telegram:
        office.set(dana={"telegram": "42"}, channels={"telegram": telegram.settings})
        office.halt()
        telegram.press(telegram.wait_for(1, to="42"), "Approve")
        with pytest.raises(HitlError, match="Nobody sent the code"):
            pair(office.gateway.settings, "telegram", lambda _: None, timedelta(seconds=1))
    assert office.status() == "approved"


def test_a_later_operator_gets_the_tool_calls_that_go_to_all_operators(world, people):
    world.write_settings("people:\n  sam: {name: Sam Okoro, operator: true}\n")
    assert people("add", "dana", "--name", "Dana", "--approves", "acme*", "--engagements", "acme*").code == 0
    assert people("add", "lee", "--name", "Lee", "--operator").code == 0
    settings = load(None, world.root)
    assert settings.policy_for("acme", name_of("any"), call=Call.of("any", "Bash", {})).stages[0].approvers == (
        "sam",
        "lee",
    )
    assert settings.policy_for("acme", "design").stages[0].approvers == ("dana",)
    assert (settings.people["dana"].covers("acme-2"), settings.people["dana"].covers("harbor")) == (True, False)


def test_a_removed_person_is_notified_of_no_outcome(world, people):
    world.write_settings(TEXT + "        notify: {approved: [lee, sam], rejected: lee, expired: [lee]}\n")
    assert people("remove", "lee").code == 0
    assert "lee" not in (world.root / "hitl.yaml").read_text()
    assert load(None, world.root).rules[-1].notify["approved"] == ("sam",)
