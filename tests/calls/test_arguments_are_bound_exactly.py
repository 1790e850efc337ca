import json
import random
from decimal import Decimal

import pytest

from gateway import GatewayError
from gateway.core.request.arguments import canonical_arguments, read_exactly
from tests.support.calls import name_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"b": 1, "a": (None, True)}, '{ "a": [null, true],\r\n "b": 1 }'),
        ({"n": 1}, {"n": 1.0}),
        ({"n": 0}, {"n": -0.0}),
        ({"n": 1e22}, {"n": 10**22}),
        ({"n": 0.1}, '{"n": 1.00e-1}'),
        ({"n": Decimal("19.990")}, {"n": 19.99}),
        ({"s": "é😀"}, '\ufeff{"s": "\\u00e9\\ud83d\\ude00"}'),
        ({"s": "é"}, '{"s": "é"}'.encode("utf-16")),
    ],
)
def test_another_spelling_is_the_same_call(one, other):
    assert canonical_arguments(one) == canonical_arguments(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"n": 2**53}, {"n": 2**53 + 1}),
        ({"n": 10**40}, {"n": 10**40 + 1}),
        ('{"n": 0.1}', '{"n": 0.10000000000000000000000000000000001}'),
        ({"n": 0.3}, {"n": 0.1 + 0.2}),
        ({"n": 1}, {"n": True}),
        ({"n": 1}, {"n": "1"}),
        ({"n": None}, {}),
        ({"s": "é"}, {"s": "e\u0301"}),
        ({"s": "a\r\n"}, {"s": "a\n"}),
        ({"l": [1, 2]}, {"l": [2, 1]}),
    ],
)
def test_another_value_is_another_call(one, other):
    assert canonical_arguments(one) != canonical_arguments(other)


def test_the_canonical_text_reads_back_as_the_same_values():
    dice = random.Random(7)
    for _ in range(300):
        args = {"f": dice.uniform(-1, 1) * 10.0 ** dice.randint(-300, 300), "i": dice.getrandbits(200) - 2**199}
        text = canonical_arguments(args)
        back = json.loads(text)
        assert (float(back["f"]), back["i"]) == (args["f"], args["i"])
        assert canonical_arguments(read_exactly(text)) == text


LOOP = {}
LOOP["self"] = LOOP
REFUSED = [
    ('{"n": 1, "n": 900}', "given twice"),
    ('{"a": [{"n": 1, "\\u006e": 1}]}', "given twice"),
    ('{"n": NaN}', "NaN"),
    ('{"n": -Infinity}', "Infinity"),
    ({"n": float("nan")}, "NaN"),
    ({"n": Decimal("Infinity")}, "Infinity"),
    ('{"n": 1e999999999}', "digits"),
    ('{"n": 1e99999999999999999999999}', "digits"),
    ({"n": 10**5000}, "digits"),
    ({1: "a", "1": "b"}, "not text"),
    ({"s": "\ud800"}, "surrogate"),
    ({"b": b"x"}, "bytes"),
    ({"s": "x" * 2**18}, "256 KiB"),
    (LOOP, "nested"),
    ("[" * 100_000, "nested"),
    ([1], "not a JSON object"),
    ('{"n": 1,}', "line 1, column"),
]


@pytest.mark.parametrize(("args", "said"), REFUSED, ids=range(len(REFUSED)))
def test_what_cannot_be_bound_is_refused_and_nothing_is_written(shop, args, said):
    with pytest.raises(GatewayError, match=said):
        shop.permit(args=args)
    assert not shop.path("shop").parent.exists()


@pytest.mark.parametrize(
    "bad", [{"id": ""}, {"id": 7}, {"id": "x" * 256}, {"tool": "refund "}, {"tool": "re\u200bfund"}]
)
def test_so_is_a_name_that_could_pass_for_another(shop, bad):
    with pytest.raises(GatewayError, match="cannot be a"):
        shop.permit(**bad)


def test_any_text_and_number_comes_back_from_the_signed_record(shop):
    odd = "".join(map(chr, [*range(0x100), 0x2028, 0x2029, 0x202E, 0xFEFF, 0xFFFE, 0xFFFF, 0x1F600])) + " # x: y "
    args = {odd: odd, "account": 2**64 + 1, "rate": 0.1}
    shop.approved("a/../B: #1", args)
    assert json.loads(shop.load("shop", shop.file(".yaml", "a/../B: #1"))["history"][0]["call"]["args"]) == args
    done = shop.hitl("permit", "shop", "refund", "--id", "a/../B: #1", "--args", "-", input=json.dumps(args))
    assert done.returncode == 0, done.stderr
    assert name_of("A").casefold() != name_of("a").casefold()
