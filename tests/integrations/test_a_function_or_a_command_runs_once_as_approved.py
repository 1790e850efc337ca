import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from pydantic import BaseModel, Field, SecretStr

from e2e.support.harness import until
from gateway import GatewayError, Pending, Refused, gated


def refunder(shop, ran, asynchronous=False, **options):
    def refund(order, amount=5):
        ran.append((order, amount))
        return "refunded"

    async def refund_async(order, amount=5):
        return refund(order, amount)

    function = gated(shop.client, "shop", **options)(refund_async if asynchronous else refund)
    return (lambda *args, **kwargs: asyncio.run(function(*args, **kwargs))) if asynchronous else function


def outcome(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except (Pending, Refused) as error:
        return type(error), error.permit.next


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_function_runs_once_with_the_arguments_that_were_approved(shop, asynchronous):
    refund = refunder(shop, ran := [], asynchronous, id="refund-{order}")
    assert outcome(refund, 42) == outcome(refund, order=42, amount=5) == (Pending, "wait")
    (shown,) = map(json.loads, shop.decide_all())
    assert ".refunder." in shown.pop("@function") and shown == {"amount": 5, "order": 42}
    assert outcome(refund, 42, 900) == (Refused, "stop")
    assert [outcome(refund, 42), outcome(refund, 42)] == ["refunded", (Refused, "already_taken")]
    outcome(refund, 43)
    shop.decide_all("reject", comment="Not this one.")
    with pytest.raises(Refused, match="Not this one"):
        refund(43)
    assert ran == [(42, 5)]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_of_two_that_wait_one_runs(shop, asynchronous):
    assert outcome(refunder(shop, [], asynchronous, wait=0.01), 42) == (Pending, "wait")
    refund = refunder(shop, ran := [], asynchronous, wait=30)
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(outcome, refund, 42) for _ in range(2)]
        assert len(shop.decide_all()) == 1
        assert {one.result() for one in waiting} == {"refunded", (Refused, "already_taken")}
    assert ran == [(42, 5)]


def test_no_argument_is_hidden(shop):
    class Order(BaseModel):
        placed: date
        account: int = Field(exclude=True)

    refund = refunder(shop, ran := [])
    outcome(refund, Order(placed=date(2026, 3, 2), account=2**60 + 1))
    shown = json.loads(shop.decide_all()[0])
    assert shown["order"] == {"placed": "2026-03-02", "account": 2**60 + 1}
    assert shown["@types"]["order.placed"] == "datetime.date"
    for unreadable in (SecretStr("x"), object(), iter([1]), float("nan")):
        with pytest.raises(GatewayError, match="JSON"):
            refund(unreadable)
    with pytest.raises(GatewayError, match="order, amount"):
        refunder(shop, ran, id="{oder}")(1)
    assert ran == []


def test_a_command_runs_once_where_and_as_it_was_approved(shop):
    def run(*command, id="d-1", flags=(), cwd=shop.root):
        return shop.hitl("run", "shop", "--id", id, *flags, "--", *command, cwd=cwd, input="in\n")

    command = ("sh", "-c", 'cat; echo "$1"; exit 3', "-", "a b --json")
    assert run(*command).returncode == 10
    (shown,) = map(json.loads, shop.decide_all())
    assert shown.pop("files") == {}
    assert shown == {"command": """sh -c 'cat; echo "$1"; exit 3' - 'a b --json'""", "cwd": os.path.realpath(shop.root)}
    assert run(*command[:-1], "a", "b", "--json").returncode == 12
    assert run(*command, cwd=shop.root / "engagements").returncode == 12
    done = run(*command)
    assert (done.returncode, done.stdout) == (3, "in\na b --json\n")
    again = run(*command, flags=["--json"])
    assert (again.returncode, json.loads(again.stdout)["next"]) == (14, "already_taken")

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(run, "touch", "ran", id="d-2", flags=["--wait"])
        until(lambda: shop.decide_all("reject", comment="Not today."))
        assert waiting.result().returncode == 12 and "Not today." in waiting.result().stdout
    assert not (shop.root / "ran").exists()


def test_nobody_is_asked_about_a_program_that_is_not_there(shop):
    done = shop.run("run", "shop", "--id", "d-1", "--", "git push")
    assert done.code == 1 and "sh -c" in done.text
    assert not shop.path("shop").parent.exists()
