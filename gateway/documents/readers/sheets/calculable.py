"""Which formulas without a saved result the gateway may calculate.

A formula qualifies if it uses only listed functions and this workbook's cells, and none of those waits on a formula
that doesn't. Otherwise `IFERROR` around a function that LibreOffice lacks would give a wrong figure, and no error.
"""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from gateway.documents.readers.sheets.references import COLUMNS, ROWS, Area, area


class Error(str):
    """An error value, such as `#DIV/0!`."""


Stored: TypeAlias = float | bool | str
Address: TypeAlias = tuple[int, int, int]
"""A sheet's place in the workbook, a row and a column."""
_Range: TypeAlias = tuple[int, Area]


class Entry(NamedTuple):
    row: int
    column: int
    stored: Stored = ""
    formula: str = ""
    is_settled: bool = False
    """Whether `stored` is its value. If not, its formula has no result."""
    array: Area | None = None
    """The cells that an array formula fills."""


class Page(NamedTuple):
    name: str
    entries: Sequence[Entry]
    hidden_rows: frozenset[int]
    names: Mapping[str, str]
    """What each defined name stands for on this sheet, by the name in lower case."""


_FUNCTIONS = """
    ABS ACOS AND ASIN ATAN ATAN2 AVEDEV AVERAGE AVERAGEA AVERAGEIF AVERAGEIFS CEILING CHAR CHOOSE CLEAN CODE COLUMN
    COLUMNS COMBIN CONCATENATE CORREL COS COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS COVAR CUMIPMT CUMPRINC DATE DATEDIF
    DAY DAYS360 DB DDB DEGREES EDATE EFFECT EOMONTH EVEN EXACT EXP FACT FALSE FIND FIXED FLOOR FORECAST FV GCD GEOMEAN
    HLOOKUP HOUR IF IFERROR INDEX INT INTERCEPT IPMT IRR ISBLANK ISERR ISERROR ISEVEN ISLOGICAL ISNA ISNONTEXT ISNUMBER
    ISODD ISTEXT LARGE LCM LEFT LEN LN LOG LOG10 LOOKUP LOWER MATCH MAX MAXA MEDIAN MID MIN MINA MINUTE MIRR MOD MODE
    MONTH MROUND N NA NETWORKDAYS NOMINAL NORMDIST NORMINV NORMSDIST NORMSINV NOT NPER NPV ODD OFFSET OR PERCENTILE
    PERCENTRANK PI PMT POWER PPMT PRODUCT PROPER PV QUARTILE QUOTIENT RADIANS RANK RATE REPLACE REPT RIGHT ROUND
    ROUNDDOWN ROUNDUP ROW ROWS RSQ SEARCH SECOND SIGN SIN SLN SLOPE SMALL SQRT STDEV STDEVP SUBSTITUTE SUBTOTAL SUM
    SUMIF SUMIFS SUMPRODUCT SUMSQ SYD T TAN TEXT TIME TRIM TRUE TRUNC UPPER VALUE VAR VARP VLOOKUP WEEKDAY WEEKNUM
    WORKDAY XIRR XNPV YEAR YEARFRAC
"""
_NEWER_FUNCTIONS = """
    CEILING.MATH CONCAT DAYS FLOOR.MATH IFNA IFS ISOWEEKNUM MAXIFS MINIFS MODE.SNGL PERCENTILE.EXC PERCENTILE.INC
    QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ STDEV.P STDEV.S SWITCH TEXTJOIN VAR.P VAR.S XOR
"""
_SPELLINGS = {name: name for name in _FUNCTIONS.split()} | {name: f"_xlfn.{name}" for name in _NEWER_FUNCTIONS.split()}
"""As a file holds them. None of these reads a file, the network, the clock or the computer's settings."""
_CELL = r"\$?[A-Z]{1,3}\$?[0-9]{1,7}"
_TOKEN = re.compile(
    rf"""(?P<plain>"[^"]*"|\#(?:N/A|REF!|DIV/0!)|[-+*/^&=<>%(),;{{}}\s])
    |(?P<function>[A-Z][\w.]*)\(
    |(?:(?P<sheet>'(?:[^']|'')+'|[^\W\d][\w.]*)!)?
     (?P<range>{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?[0-9]{{1,7}}:\$?[0-9]{{1,7}})(?![\w.(!\[])
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:E[+-]?[0-9]+)?|(?:TRUE|FALSE)\b)
    |(?P<name>[^\W\d][\w.]*)
    |.""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_RELATIVE = re.compile(r"(?<![$A-Z])[A-Z]|(?<![$0-9])[0-9]", re.IGNORECASE)
_EVERYWHERE: Area = (0, 0, ROWS - 1, COLUMNS - 1)
_DEEPEST_NAME, _LONGEST, _MOST_PASSES = 5, 20_000, 50


class _Refused(Exception):
    """The formula is not one that the gateway calculates."""


def calculable(pages: Sequence[Page]) -> dict[Address, str]:
    """The formulas that may be calculated, spelled as a file holds them and with names replaced by their meaning."""
    sheets = {page.name.lower(): index for index, page in enumerate(pages)}
    formulas: dict[Address, tuple[str, list[_Range]]] = {}
    unknown = _Unknown()
    for index, page in enumerate(pages):
        for entry in page.entries:
            if entry.is_settled:
                continue
            own = entry.row, entry.column, entry.row, entry.column
            try:
                if entry.array not in (None, own):
                    raise _Refused
                ranges: list[_Range] = []
                spelled = _spelled(entry.formula[1:], _Scope(index, sheets, page.names, ranges), 0)
                formulas[index, entry.row, entry.column] = spelled, ranges
            except _Refused:
                unknown.add(index, entry.array or own)
    for _ in range(_MOST_PASSES):
        if not _drop_waiting(formulas, unknown):
            return {address: spelled for address, (spelled, _) in formulas.items()}
    return {}


class _Scope(NamedTuple):
    sheet: int
    sheets: Mapping[str, int]
    names: Mapping[str, str]
    ranges: list[_Range]
    """Gathers the cells that the formula reads."""


def _spelled(formula: str, scope: _Scope, depth: int) -> str:
    spelled, length = [], 0
    for token in _TOKEN.finditer(formula):
        spelled.append(_spelled_token(token, scope, depth))
        if (length := length + len(spelled[-1])) > _LONGEST:
            raise _Refused
    return "".join(spelled)


def _spelled_token(token: re.Match[str], scope: _Scope, depth: int) -> str:
    if token["plain"] or token["number"]:
        return token[0]
    if (function := (token["function"] or "").upper()) in _SPELLINGS:
        if function == "OFFSET":
            scope.ranges.extend((sheet, _EVERYWHERE) for sheet in scope.sheets.values())
        return f"{_SPELLINGS[function]}("
    if token["range"]:
        sheet = scope.sheets.get(_unquoted(token["sheet"]).lower()) if token["sheet"] else scope.sheet
        # A name with a relative reference means another cell in each place where it is used.
        if sheet is None or not (cells := area(token["range"])) or (depth and _RELATIVE.search(token["range"])):
            raise _Refused
        scope.ranges.append((sheet, cells))
        return f"{copy_name(sheet)}!{token['range'].upper()}"
    if (meaning := scope.names.get((token["name"] or "").lower())) and depth < _DEEPEST_NAME:
        return f"({_spelled(meaning, scope, depth + 1)})"
    raise _Refused


def copy_name(sheet: int) -> str:
    """A sheet's name in the copy that is calculated. Its own name could be made to read as the address of a file."""
    return f"Sheet_{sheet}"


def _unquoted(name: str) -> str:
    return name[1:-1].replace("''", "'") if name.startswith("'") else name


class _Unknown:
    """The cells whose values will not be known."""

    def __init__(self) -> None:
        self._rows: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        """By sheet and column, in order."""
        self._arrays: list[_Range] = []

    def add(self, sheet: int, cells: Area) -> None:
        if cells[:2] == cells[2:]:
            insort(self._rows[sheet][cells[1]], cells[0])
        else:
            self._arrays.append((sheet, cells))

    def any_in(self, sheet: int, cells: Area) -> bool:
        return any(self._overlaps(sheet, *cells))

    def _overlaps(self, sheet: int, top: int, left: int, bottom: int, right: int) -> Iterator[bool]:
        for column, rows in self._rows[sheet].items():
            yield left <= column <= right and bisect_left(rows, top) < bisect_left(rows, bottom + 1)
        for on, (first_row, first_column, last_row, last_column) in self._arrays:
            yield (
                on == sheet
                and first_row <= bottom
                and top <= last_row
                and first_column <= right
                and left <= last_column
            )


def _drop_waiting(formulas: dict[Address, tuple[str, list[_Range]]], unknown: _Unknown) -> bool:
    """Drops the formulas that read an unknown cell, and says whether there were any."""
    before = len(formulas)
    for (sheet, row, column), (_, ranges) in list(formulas.items()):
        if any(unknown.any_in(*cells) for cells in ranges):
            del formulas[sheet, row, column]
            unknown.add(sheet, (row, column, row, column))
    return len(formulas) < before
