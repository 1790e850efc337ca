import functools
import json
import sys
from dataclasses import dataclass
from datetime import date
from enum import Enum, IntEnum
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import pytest
from pydantic import BaseModel

from e2e.support.integrations import run
from gateway import GatewayError, Pending, Refused, gated
from gateway.core.request.arguments import canonical_text
from gateway.integrations.tool_calls.arguments import with_types
from tests.support.world import PEOPLE


@dataclass
class Refund:
    order: int
    amount: int


@dataclass
class Charge:
    order: int
    amount: int


class Payout(BaseModel):
    order: int
    amount: int


class Credit(NamedTuple):
    order: int
    amount: int


class Env(Enum):
    STAGING = 1
    PROD = 2


class Tier(IntEnum):
    GOLD = 2


class UserId(int):
    pass


class Database:
    def __init__(self, name):
        self.name = name

    def drop(self, table):
        return f"{self.name}.{table}"


class Staging:
    @staticmethod
    def drop(table):
        return "staging"


class Prod:
    @staticmethod
    def drop(table):
        return "prod"


def book(entry, env=Env.PROD):
    return "booked"


def outcome(function, *args):
    try:
        return function(*args)
    except (Pending, Refused) as error:
        return error.permit.next


def test_no_two_types_share_a_form():
    fields = {"order": 7, "amount": 500}
    values = [Refund(7, 500), Charge(7, 500), Payout(**fields), Credit(7, 500), fields, [7, 500], {7, 500}]
    values += [
        with_types({"value": Refund(7, 500)}),
        Env.PROD,
        Tier.GOLD,
        UserId(2),
        2,
        {Env.PROD: 1},
        {2: 1},
        {"2": 1},
    ]
    values += [date(2026, 3, 2), Path("2026-03-02"), "2026-03-02", b"a", {"base64": "YQ=="}]
    values += [{"a.b": Path("x"), "a": {"b": "x"}}, {"a.b": "x", "a": {"b": Path("x")}}]
    for pair in combinations(values, 2):
        first, second = (canonical_text(with_types({"value": [value]})) for value in pair)
        assert first != second, pair


@pytest.mark.parametrize(("id", "other"), [(None, "wait"), ("entry-7", "stop")])
def test_types_and_enum_names_are_bound_and_shown(shop, id, other):
    gated_book = gated(shop.client, "shop", id=id)(book)
    assert outcome(gated_book, Refund(7, 500)) == "wait"
    assert json.loads(shop.decide_all()[0]) == {
        "@function": f"{__name__}.book",
        "@types": {"entry": f"{__name__}.Refund", "env": f"{__name__}.Env.PROD"},
        "entry": {"order": 7, "amount": 500},
        "env": 2,
    }
    assert outcome(gated_book, Charge(7, 500)) == outcome(gated_book, Refund(7, 500), 2) == other
    assert [outcome(gated_book, Refund(7, 500)) for _ in "ab"] == ["booked", "already_taken"]


@pytest.mark.parametrize(("id", "other"), [(None, "wait"), ("drop-{table}", "stop")])
def test_functions_of_one_name_are_told_apart_under_the_policy_for_that_name(shop, id, other):
    shop.configure(f"{PEOPLE}policies:\n  - {{match: {{tool: drop}}, approvers: [dana]}}\n  - {{approvers: [lee]}}\n")
    staging, prod = (gated(shop.client, "shop", id=id)(owner.drop) for owner in (Staging, Prod))
    outcome(staging, "carts")
    assert len(shop.decide_all()) == 1
    assert (outcome(prod, "carts"), outcome(staging, "carts")) == (other, "staging")


def test_modules_are_told_apart_and_a_script_is_the_same_when_imported(shop):
    for name in ("staging", "prod"):
        (shop.root / f"{name}.py").write_text(f"""
from gateway import Client, Pending, gated
@gated(Client.local(), "shop")
def drop(table):
    print("dropped in {name}")
try:
    drop("carts")
except Pending:
    print("pending")
""")
    assert run([sys.executable, "staging.py"], shop.root) == "pending\n"
    assert shop.decide_all() == ['{"@function":"staging.drop","table":"carts"}']
    assert run([sys.executable, "-c", "import prod, staging"], shop.root) == "pending\ndropped in staging\n"


def test_what_its_name_does_not_describe_needs_its_own_tool(shop):
    staging, prod = Database("staging"), Database("prod")
    for function in (staging.drop, functools.cache(staging.drop), functools.partial(book, 1), lambda: 1, [].append):
        with pytest.raises(GatewayError, match="needs its own `tool=`"):
            gated(shop.client, "shop")(function)
    in_staging, in_prod = (gated(shop.client, "shop", tool=f"drop-{db.name}")(db.drop) for db in (staging, prod))
    outcome(in_staging, "carts")
    shop.decide_all()
    assert (outcome(in_prod, "carts"), outcome(in_staging, "carts")) == ("wait", "staging.carts")


# The ids and arguments here are what release 0.2.0 records for these calls.
BOOKING = '{"entry":{"amount":500,"order":7},"env":2}'
RELEASED = [
    (book, Refund(7, 500), {}, ("book", BOOKING, "book-6b1e9c967843725f2d10ab569d63067b")),
    (book, Refund(7, 500), {"id": "entry-{entry.order}"}, ("book", BOOKING, "entry-7")),
    (
        Database("prod").drop,
        "carts",
        {"tool": "drop-prod"},
        ("drop", '{"table":"carts"}', "drop-d27c69198ae6bfff709300532da29a42"),
    ),
]


@pytest.mark.parametrize(("function", "argument", "options", "recorded"), RELEASED)
@pytest.mark.parametrize("stage", ["asked", "ran", "rejected"])
def test_a_call_of_the_last_release_is_still_found(shop, function, argument, options, recorded, stage):
    tool, args, call_id = recorded
    upgraded = gated(shop.client, "shop", **options)(function)
    shop.client.permit("shop", tool, args, id=call_id)
    assert outcome(upgraded, argument) == "wait"
    assert shop.decide_all("reject" if stage == "rejected" else "approve", comment="Why.") == [args]
    if stage == "ran":
        assert shop.client.permit("shop", tool, args, id=call_id)
    if stage == "asked":
        assert outcome(upgraded, argument) == function(argument)
    assert outcome(upgraded, argument) == ("stop" if stage == "rejected" else "already_taken")
    assert shop.open_calls() == []


def dropper(shop, env, **options):
    runs, dropped = 0, []

    @gated(shop.client, "shop", **options)
    def drop(table):
        nonlocal runs
        runs += 1
        dropped.append(table)
        return env

    return drop


@pytest.mark.parametrize(("staging", "prod"), [("staging", "prod"), (Env.STAGING, Env.PROD), (Path("a"), Path("b"))])
def test_functions_from_one_factory_are_told_apart(shop, staging, prod):
    assert outcome(dropper(shop, staging), "carts") == "wait"
    (shown,) = shop.decide_all()
    assert "staging" not in shown.lower()
    assert outcome(dropper(shop, prod), "carts") == "wait"
    drop = dropper(shop, staging)
    assert [outcome(drop, "carts") for _ in "ab"] == [staging, "already_taken"]


def test_under_its_own_tool_a_function_may_close_over_what_changes_with_each_run(shop):
    outcome(dropper(shop, "run 1", tool="drop-staging"), "carts")
    shop.decide_all()
    assert outcome(dropper(shop, "run 2", tool="drop-staging"), "carts") == "run 2"
