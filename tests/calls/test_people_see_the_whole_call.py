import json
import re

import pytest

from gateway import Client
from gateway.core.request.call import Call
from gateway.presentation.call_arguments import argument_lines
from gateway.services.access import links
from notifiers import wording
from notifiers.slack import blocks
from notifiers.sms.text import compose
from tests.delivery.kit import DANA, Office
from tests.notifiers.kit import CODE, LINK, ask
from tests.standins.receiver import Receiver
from tests.standins.telegram import Telegram
from tests.standins.twilio import Twilio
from tests.support.board_site import Board
from tests.support.calls import name_of
from tests.support.review_site import Inputs, words

ARGS = {"account": 2**64 + 1, "command": "rm -rf  build", "note": "<b>x</b>\u202e", "sql": "DROP\r\nTABLE", "zip": "01"}


def link(shop, call="r-1"):
    return f"/r/{links.review_link(shop.gateway, 'dana', 'shop', name_of(call), 1).token}"


def test_no_value_can_pass_for_another_in_plain_text():
    args = {"a": "1\nb: 2", "c": "true", "d": True, "e": "", "f: 1": [1.5, {"g": None}], "h": "x\u200b "}
    assert [*argument_lines(Call.of("1", "t", args))] == [
        *("a:", "  | 1", "  | b: 2", 'c: "true"', "d: true", 'e: ""'),
        *('"f: 1": [1.5, {"g": null}]', 'h: "x[U+200B] "'),
    ]


def test_the_page_shows_every_argument_and_takes_the_answer(shop):
    client = Board(shop).stranger()
    shop.ask(args={**ARGS, "long": "x" * 100_000 + "END"})
    page = client.get(link(shop))
    said = words(page)
    assert said.index("Run refund") < said.index("What would happen") < said.index("Your decision")
    assert all(text in said for text in ("18446744073709551617", "<b>x</b>U+202E", "xEND", '"01"', "DROP[U+000D]"))
    assert "<pre><code>rm -rf  build</code></pre>" in page.text and "No files" not in said
    assert client.post(link(shop), data={**Inputs(page.text).sent, "decision": "approve"}).status_code == 303
    assert "18446744073709551617" in words(client.get(link(shop)))
    shop.cancel(reason="The order was found.")
    for _ in range(2):
        said = words(client.get(link(shop)))
        assert "was cancelled" in said and "The order was found." in said and "You approved this" not in said
        shop.tend()


def test_the_page_says_whose_deadline_it_was(shop):
    client = Board(shop).stranger()
    shop.ask(expire_after="1m")
    shop.later("shop", minutes=1)
    assert "deadline that came with it" in words(client.get(link(shop)))


def test_calls_are_on_the_board_and_in_the_inbox_also_after_a_restart(shop):
    shop.approved("settled")
    shop.ask()
    shop.restart()
    board = Board(shop)
    shop.sync("shop")
    shop.tend()
    home = board.page().words
    assert "amount: 19.99, order: 42" in home and "Approved by Dana Reyes" in home
    assert "Needs repair" not in home and "manifest" not in home and "1 call is waiting" in home
    own = board.page("/e/shop")
    assert "settled" in own.words and "Approved, not yet taken" in own.words and "manifest" not in own.words
    inbox = board.stranger().get(f"/inbox/{links.issue(shop.gateway, 'inbox', 'dana').token}")
    assert "amount: 19.99" in words(inbox) and link(shop) in inbox.text
    address = f"/e/shop/g/{name_of('r-1')}"
    assert "19.99" in board.page(address).words and "19.99" in board.page(f"{address}/rounds/1").words
    assert board.client.post(f"{address}/review").status_code == 303
    assert board.act("dismiss", address).status_code == 303
    assert shop.permit().next == "stop" and "Nobody owes an answer" in board.page().words


@pytest.mark.parametrize(
    "render",
    [
        compose,
        lambda message: wording.plain(message, limit=600, replies=True),
        lambda one: json.dumps(blocks.opened(one)),
    ],
    ids=["sms", "plain", "slack"],
)
def test_a_message_has_every_argument_or_offers_only_the_link(render):
    held = set()
    for size in (*range(1, 700, 13), 3001):
        text = render(ask(is_call=True, title="Run refund", summary="", arguments=f"a: {'x' * size}  END"))
        whole = f"a: {'x' * size}  END" in text
        assert (CODE in text, "do not fit" in text, "xx" in text or whole) == (whole, not whole, whole)
        assert LINK in text and "Run refund" in text
        held.add(whole)
    assert held == {True, False}


def test_a_call_is_decided_by_reply_and_announced(tmp_path):
    with Twilio() as twilio, Telegram() as telegram, Receiver() as receiver:
        office = Office(tmp_path, twilio)
        hooks = [{"url": receiver.url, "secret": receiver.secret}]
        office.set(webhooks=hooks, policy={"match": {"tool": "refund"}})
        client = Client.local(tmp_path)

        def permit(call, args):
            result = client.permit("shop", "refund", args, id=call)
            office.run("shop", f"shop/{result.gate}")
            return result

        permit("1", {"order": 2**64})
        permit("1", {"order": 2**64})
        [text] = twilio.sent_to(DANA)
        assert f"> order: {2**64}" in text.body
        office.reply(re.search(r"APPROVE \w+", text.body)[0])
        office.run()
        assert permit("1", {"order": 2**64})
        told = [post.event for post in receiver.messages]
        assert [one["type"] for one in told] == ["round.opened", "round.decided", "round.ended"]
        assert told[1]["data"]["call"] == {"id": "1", "tool": "refund", "args": f'{{"order":{2**64}}}'}

        office.set(dana={"telegram": "42"}, channels={"telegram": telegram.settings}, policy={"match": {"tool": "*"}})
        for size in (100, 5000, 7000):
            permit(str(size), {"text": "x" * size})
        assert [bool(sent.buttons) for sent in telegram.messages] == [True, False, False]
        office.gateway.database.close()


def test_the_headline_counts_gates_and_calls_apart(shop):
    board = Board(shop)
    shop.sync(shop.add())
    shop.ask(), shop.ask("r-2")
    assert "1 gate and 2 calls are waiting" in board.page().words
