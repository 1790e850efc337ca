"""Works out the small formulas that conditional formats test, such as `AND(E$1>=$B2,E$1<=$C2)`."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from gateway.documents.readers.office.number_format import general
from gateway.documents.readers.sheets.references import COLUMNS, ROWS, column_index

Operand: TypeAlias = float | bool | str | None
"""None is an empty cell."""


class Unsupported(Exception):
    """The formula uses something that is not worked out here, such as today's date or another sheet."""


class Failed(Exception):
    """The formula gives an error value, so its format doesn't apply."""


class Here(NamedTuple):
    """The cell that is being tested."""

    row: int
    column: int
    value: Callable[[int, int], Operand]
    """Of any cell of its sheet."""
    first_day: date
    """The date that the number 0 stands for."""


Expression: TypeAlias = Callable[[Here], Operand]
_TOKEN = re.compile(r'"(?:[^"]|"")*"|[$\w.]+\(?|<=|>=|<>|\S')
_REFERENCE = re.compile(r"(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})")
_NUMBER = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_MOST_TOKENS = 200


def _number(value: Operand) -> float:
    return 0.0 if value is None else float(value)


def _text(value: Operand) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return general(value) if isinstance(value, float) else value or ""


def is_met(value: Operand) -> bool:
    if isinstance(value, str):
        raise Failed
    return bool(value)


def _rank(value: Operand, other: Operand) -> tuple[int, Any]:
    """Spreadsheets put numbers before text and text before truth values. An empty cell is 0 or no text, as suits."""
    if value is None:
        value = 0.0 if other is None else type(other)()
    if isinstance(value, str):
        return 1, value.casefold()
    return (2, value) if isinstance(value, bool) else (0, float(f"{value:.15g}"))


def _comparing(test: Callable[[Any, Any], bool]) -> Callable[[Operand, Operand], Operand]:
    return lambda left, right: test(_rank(left, right), _rank(right, left))


def _reckoning(work: Callable[[float, float], float]) -> Callable[[Operand, Operand], Operand]:
    return lambda left, right: work(_number(left), _number(right))


def _search(part: Operand, whole: Operand) -> float:
    if re.search(r"[*?~]", _text(part)):
        raise Unsupported
    return _text(whole).lower().index(_text(part).lower()) + 1.0


_TESTS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LEVELS: tuple[dict[str, Callable[[Operand, Operand], Operand]], ...] = (
    {sign: _comparing(test) for sign, test in _TESTS.items()},
    {"&": lambda left, right: _text(left) + _text(right)},
    {"+": _reckoning(operator.add), "-": _reckoning(operator.sub)},
    {"*": _reckoning(operator.mul), "/": _reckoning(operator.truediv)},
    {"^": _reckoning(math.pow)},
)
"""The operators, from those that bind least."""
_FUNCTIONS: dict[str, Callable[..., Operand]] = {
    "ABS": lambda value: abs(_number(value)),
    "AND": lambda *values: all(value for value in values if isinstance(value, float | bool)),
    "FALSE": lambda: False,
    "INT": lambda value: float(math.floor(_number(value))),
    "ISBLANK": lambda value: value is None,
    "ISEVEN": lambda value: int(_number(value)) % 2 == 0,
    "ISNUMBER": lambda value: isinstance(value, float),
    "ISODD": lambda value: int(_number(value)) % 2 == 1,
    "ISTEXT": lambda value: isinstance(value, str),
    "ISERROR": lambda value: False,
    "LEFT": lambda text, count=1.0: _text(text)[: int(_number(count))],
    "LEN": lambda text: float(len(_text(text))),
    "LOWER": lambda text: _text(text).lower(),
    "MOD": lambda value, divisor: _number(value) % _number(divisor),
    "NOT": lambda value: not is_met(value),
    "OR": lambda *values: any(value for value in values if isinstance(value, float | bool)),
    "RIGHT": lambda text, count=1.0: _text(text)[::-1][: int(_number(count))][::-1],
    "SEARCH": _search,
    "TRIM": lambda text: " ".join(_text(text).split()),
    "TRUE": lambda: True,
    "UPPER": lambda text: _text(text).upper(),
}
_OF_AN_ERROR = {"ISERROR": True, "ISBLANK": False, "ISNUMBER": False, "ISTEXT": False}
_OF_A_DATE: dict[tuple[str, Operand], Callable[[date], int]] = {
    ("YEAR", None): lambda day: day.year,
    ("MONTH", None): lambda day: day.month,
    ("DAY", None): lambda day: day.day,
    ("WEEKDAY", None): lambda day: day.isoweekday() % 7 + 1,
    ("WEEKDAY", 1.0): lambda day: day.isoweekday() % 7 + 1,
    ("WEEKDAY", 2.0): date.isoweekday,
}
"""By the function and its second argument."""


def parsed(formula: str, row: int, column: int) -> Expression:
    """The formula, as it is written for the cell at this row and column. Raises `Unsupported`."""
    tokens = _TOKEN.findall(formula.removeprefix("="))
    if len(tokens) > _MOST_TOKENS:
        raise Unsupported
    return _Parser(tokens, row, column).whole()


class _Parser:
    def __init__(self, tokens: list[str], row: int, column: int) -> None:
        self._left = ["", *reversed(tokens)]
        self._row, self._column = row, column

    def whole(self) -> Expression:
        expression = self._operation(0)
        self._expect("")
        return expression

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise Unsupported

    def _takes(self, token: str) -> bool:
        if self._left[-1:] != [token]:
            return False
        self._left.pop()
        return True

    def _operation(self, level: int) -> Expression:
        if level == len(_LEVELS):
            term = self._term()
            return _applied(lambda value: _number(value) / 100, [term]) if self._takes("%") else term
        expression = self._operation(level + 1)
        while work := _LEVELS[level].get(self._left[-1]):
            self._left.pop()
            expression = _applied(work, [expression, self._operation(level + 1)])
        return expression

    def _term(self) -> Expression:
        token = self._left.pop()
        if token == "-":
            return _applied(lambda value: -_number(value), [self._term()])
        if token == "(":
            inner = self._operation(0)
            self._expect(")")
            return inner
        if token.endswith("("):
            return _call(token[:-1].upper(), self._arguments())
        if found := _REFERENCE.fullmatch(token.upper()):
            return self._reference(found)
        constant = _constant(token)
        return lambda here: constant

    def _arguments(self) -> list[Expression]:
        if self._takes(")"):
            return []
        arguments = [self._operation(0)]
        while self._takes(","):
            arguments.append(self._operation(0))
        self._expect(")")
        return arguments

    def _reference(self, found: re.Match[str]) -> Expression:
        row, column = int(found[4]) - 1, column_index(found[2])
        down, across = row - self._row, column - self._column
        return lambda here: here.value(
            row if found[3] else (here.row + down) % ROWS, column if found[1] else (here.column + across) % COLUMNS
        )


def _constant(token: str) -> Operand:
    if len(token) > 1 and token.startswith('"'):
        return token[1:-1].replace('""', '"')
    if token.upper() in ("TRUE", "FALSE"):
        return token.upper() == "TRUE"
    if _NUMBER.fullmatch(token):
        return float(token)
    raise Unsupported


def _applied(work: Callable[..., Operand], arguments: Sequence[Expression]) -> Expression:
    def result(here: Here) -> Operand:
        try:
            return work(*[argument(here) for argument in arguments])
        except (ValueError, ArithmeticError):
            raise Failed from None
        except TypeError:
            raise Unsupported from None

    return result


def _call(function: str, arguments: Sequence[Expression]) -> Expression:
    match function, arguments:
        case "ROW", []:
            return lambda here: here.row + 1.0
        case "COLUMN", []:
            return lambda here: here.column + 1.0
        case "IF", [test, then, otherwise]:
            return lambda here: then(here) if is_met(test(here)) else otherwise(here)
    if (function, None) in _OF_A_DATE:
        return lambda here: _applied(partial(_of_a_date, function, here.first_day), arguments)(here)
    if function not in _FUNCTIONS:
        raise Unsupported
    call = _applied(_FUNCTIONS[function], arguments)
    return _unless_failed(call, _OF_AN_ERROR[function]) if function in _OF_AN_ERROR else call


def _of_a_date(function: str, first_day: date, days: Operand, kind: Operand = None) -> Operand:
    if (function, kind) not in _OF_A_DATE:
        raise Unsupported
    return float(_OF_A_DATE[function, kind](first_day + timedelta(int(_number(days)))))


def _unless_failed(call: Expression, otherwise: bool) -> Expression:
    def result(here: Here) -> Operand:
        try:
            return call(here)
        except Failed:
            return otherwise

    return result
