"""The keys of a policy that are about tool calls: tests on arguments, and the bounds of a standing approval."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from gateway.core.request.argument_tests import ArgumentTest
from gateway.core.request.arguments import BadCall, canonical_text
from gateway.core.settings.declaration import NO_DEFAULT, Kind, Values, keys_of, setting
from gateway.core.settings.entry import Entry
from gateway.core.settings.kinds import COUNT, NUMBER, TEXT, built, duration, list_of, map_of, section
from gateway.yamldoc import Scalar, to_data


def _literal(entry: Entry) -> str:
    """Read a value of `is` as canonical JSON. Quotes make text of what would be a number or a truth value."""
    text, plain = entry.text(), to_data(entry.node) if isinstance(entry.node, Scalar) else None
    try:
        if isinstance(plain, bool) and text.casefold() in ("true", "false"):
            return canonical_text(plain)
        if isinstance(plain, int | float) and not isinstance(plain, bool):
            return canonical_text(NUMBER.read(entry))
        return canonical_text(text)
    except BadCall as error:
        raise entry.error(error.problem.message, error.problem.cure) from None


_LITERALS = list_of(Kind(_literal, {"type": ["string", "number", "boolean"]}))


@dataclass(frozen=True, kw_only=True)
class _Test:
    least: Decimal | None = setting(NUMBER, None, "The least that a number may be.", key="min")
    most: Decimal | None = setting(NUMBER, None, "The most. Without `min`, the least is 0.", key="max")
    one_of: tuple[str, ...] = setting(_LITERALS, (), "A value, or a list of them.", key="is")
    like: str = setting(TEXT, "", "A pattern for text, with `*` and `?`.")


def _read_test(values: Values, entry: Entry) -> _Test:
    test = _Test(**values)
    has_bounds = test.least is not None or test.most is not None
    kinds = sum(map(bool, (has_bounds, test.one_of, test.like)))
    if kinds != 1:
        cure = "Give it `min` and `max`, or `is`, or `like`."
        raise entry.error(f"The argument `{entry.key}` has {'tests of several kinds' if kinds else 'no test'}.", cure)
    least = Decimal() if test.least is None and has_bounds else test.least
    if least is not None and test.most is not None and least > test.most:
        raise entry.error(f"No value of `{entry.key}` is from {least} to {test.most}.", "Give a `min` below its `max`.")
    return _Test(**{**values, "least": least})


def require_paths(paths: Iterable[str], entry: Entry) -> None:
    for path in paths:
        if "" in path.split("."):
            raise entry.error(f"`{path}` is not the path of an argument.", "Write one such as amount or order.total.")


def _tests(by_path: Mapping[str, _Test], entry: Entry) -> tuple[ArgumentTest, ...]:
    require_paths(by_path, entry)
    return tuple(ArgumentTest(path=path, **vars(test)) for path, test in sorted(by_path.items()))


def _totals(totals: dict[str, Decimal], entry: Entry) -> dict[str, Decimal]:
    require_paths(totals, entry)
    if any(total <= 0 for total in totals.values()):
        raise entry.error("A `total` is not above 0.", "Write the most that the argument may add up to.")
    return totals


ARGUMENT_TESTS = map_of(built(keys_of(_Test), _read_test).defined_as("argumentTest")).then(_tests)


@dataclass(frozen=True, kw_only=True)
class StandingOffer:
    lasts: timedelta = setting(
        duration(),
        NO_DEFAULT,
        "How long it lasts, from the approval.",
        "30d",
        key="for",
        required="Add one, as in `for: 30d`.",
    )
    calls: int | None = setting(COUNT, None, "How many more calls it covers.", "500")
    totals: Mapping[str, Decimal] = setting(
        map_of(NUMBER).then(_totals), {}, "The most that arguments add up to.", "{amount: 10000}", key="total"
    )


STANDING = section(StandingOffer)
