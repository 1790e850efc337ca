import pytest

from notifiers.base import Passing, Permanent
from tests.notifiers.kit import CODE, DANA, RecordingHandler, ask, build, listening
from tests.standins.imessage import Messages
from tests.standins.server import wait_until


@pytest.fixture
def mac():
    with Messages() as standin:
        yield standin


@pytest.fixture
def channel(mac):
    return build("imessage", mac.settings)


def test_tapbacks_groups_small_talk_and_the_operators_own_typing_reach_nobody(mac, channel):
    with listening(channel, reply_handler := RecordingHandler()):
        mac.tapback(DANA, f"APPROVE {CODE}")
        mac.reply(DANA, f"APPROVE {CODE}", is_reaction=True)
        mac.reply_in_group(DANA, f"APPROVE {CODE}")
        mac.type_on_the_mac(DANA, f"APPROVE {CODE}")
        mac.reply(DANA, "Lunch?")
        mac.reply(DANA, None)
        mac.reply("SAMPLEBANK", "Approve the payment")
        mac.reply("Dana@Example.com", f"reject {CODE}")
        mac.wait_for(1)
    assert [(each.sender, each.text) for each in reply_handler.received] == [("dana@example.com", f"reject {CODE}")]


def test_other_talk_is_passed_on_only_with_a_live_code_and_ones_own_only_in_ones_own_chat(mac):
    reply_handler = RecordingHandler(words=None)
    reply_handler.waiting = [DANA]
    with listening(build("imessage", mac.settings | {"own_address": "Sam@example.com"}), reply_handler):
        mac.type_on_the_mac(DANA, f"APPROVE {CODE}", sender=mac.own)
        mac.type_on_the_mac("sam@example.com", f"Approved {CODE}")
        mac.reply(DANA, "fine by me")
        mac.reply(DANA, f"{CODE} is fine by me")
        wait_until(lambda: len(reply_handler.received) >= 2)
    heard = [(each.sender, each.text) for each in reply_handler.received]
    assert heard == [("sam@example.com", f"Approved {CODE}"), (DANA, f"{CODE} is fine by me")]


@pytest.mark.parametrize("copied", [False, True])
def test_a_chat_with_oneself_decides_once_and_starts_no_loop(mac, channel, copied):
    with listening(channel, reply_handler := RecordingHandler(words="Changes requested.")):
        channel.send(ask(mac.own, requester=f"Reject {CODE}"))
        mac.type_on_the_mac(mac.own, f"CHANGES {CODE} a budget", copied=copied)
        mac.wait_for(2)
        mac.reply(DANA, "REJECT LAST1")
        mac.wait_for(1, to=DANA)
    assert reply_handler.texts == [f"CHANGES {CODE} a budget", "REJECT LAST1"]


def test_history_is_skipped_and_a_reply_while_the_gateway_was_off_is_heard(mac):
    mac.reply(DANA, "APPROVE OLD11")
    with listening(build("imessage", mac.settings), reply_handler := RecordingHandler()):
        wait_until(lambda: reply_handler.memory)
    mac.reply(DANA, f"APPROVE {CODE}")
    with listening(build("imessage", mac.settings), reply_handler):
        mac.wait_for(1)
    assert reply_handler.texts == [f"APPROVE {CODE}"]


def test_nothing_is_lost_when_the_watcher_or_the_handler_fails(mac, channel):
    reply_handler = RecordingHandler()
    reply_handler.fails_on.add(f"APPROVE {CODE}")
    mac.fail(on="watch")
    with listening(channel, reply_handler) as errors:
        mac.reply(DANA, f"APPROVE {CODE}")
        wait_until(lambda: len(errors) > 1)
        reply_handler.fails_on.clear()
        mac.wait_for(1)
    assert {type(error) for error in errors} == {Passing}
    assert reply_handler.texts == [f"APPROVE {CODE}"]


def test_a_missing_program_or_permission_names_its_cure(mac, channel, tmp_path):
    with pytest.raises(Permanent, match="brew install"):
        build("imessage", {"program": str(tmp_path / "imsg")}).send(ask())
    mac.fail("Not authorized to send Apple events to Messages. (-1743)")
    with pytest.raises(Permanent, match="Automation"):
        channel.send(ask())
    mac.fail("authorization denied (code: 23)", on="chats")
    with pytest.raises(Permanent, match="Full Disk Access"):
        channel.check()


def test_a_national_number_needs_the_region(mac, channel):
    assert build("imessage", mac.settings | {"region": "us"}).address("(202) 555-0142") == DANA
    with pytest.raises(ValueError, match="country code"):
        channel.address("(202) 555-0142")
