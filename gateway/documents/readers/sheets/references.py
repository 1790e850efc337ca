"""The names of cells, such as B4, and formulas in the form that Excel shows."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TypeAlias

Area: TypeAlias = tuple[int, int, int, int]
"""The first row and column, and the last."""
ROWS, COLUMNS = 1_048_576, 16_384
_PLACE = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")
_QUOTED = r""""[^"]*"|'[^']*'"""
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[0-9]{1,7}"
_REFERENCE = re.compile(
    rf"{_QUOTED}|\[[^\]]*\]?|(?<![\w.$])({_COLUMN}{_ROW}|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!\[])"
)
_OPEN_FORMULA = re.compile(r""""[^"]*"|\[((?:'[^']*'|[^\]'])*)\]|;|COM\.MICROSOFT\.""")
_OPEN_PLACE = re.compile(r"(?<![^:])\$?((?:'[^']*'|[^.:'])*)\.([^:]*)")


@lru_cache(maxsize=1024)
def column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def column_name(index: int) -> str:
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def name(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


def place(text: str) -> tuple[int, int] | None:
    found = _PLACE.fullmatch(text)
    return (int(found[2]) - 1, column_index(found[1])) if found and int(found[2]) else None


def area(text: str | None) -> Area | None:
    """The cells that `B4`, `B4:D9`, `B:D` or `4:9` names."""
    start, _, end = (text or "").replace("$", "").partition(":")
    if start.isalpha() and end.isalpha():
        start, end = f"{start}1", f"{end}{ROWS}"
    elif start.isdigit() and end.isdigit():
        start, end = f"A{start}", f"{column_name(COLUMNS - 1)}{end}"
    first, last = place(start), place(end or start)
    if not (first and last):
        return None
    (top, bottom), (left, right) = (sorted(ends) for ends in zip(first, last, strict=True))
    return top, left, bottom, right


def area_name(cells: Area) -> str:
    first, last = name(*cells[:2]), name(*cells[2:])
    return first if first == last else f"{first}:{last}"


def moved(formula: str, rows: int, columns: int) -> str:
    """A formula as it reads when copied to another cell."""

    def coordinate(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == "$":
            return text
        return str((int(text) + rows - 1) % ROWS + 1) if text.isdigit() else _moved_column(text, columns)

    return _REFERENCE.sub(
        lambda reference: re.sub(f"{_COLUMN}|{_ROW}", coordinate, reference[0]) if reference[1] else reference[0],
        formula,
    )


def _moved_column(letters: str, by: int) -> str:
    return column_name((column_index(letters) + by) % COLUMNS)


def without_prefixes(formula: str) -> str:
    """Newer functions are stored as, say, `_xlfn.XLOOKUP`."""
    return re.sub(rf"({_QUOTED})|_xl(?:fn|ws|pm)\.", r"\1", formula) if "_xl" in formula else formula


def from_open_formula(formula: str) -> str:
    """`of:=SUM([.A1:.A3];[$Costs.B2])` is `=SUM(A1:A3,Costs!B2)`."""

    def one_place(found: re.Match[str]) -> str:
        return f"{found[1]}!{found[2]}" if found[1] else found[2]

    def piece(found: re.Match[str]) -> str:
        if found[1] is not None:
            return _OPEN_PLACE.sub(one_place, found[1])
        return {";": ",", "COM.MICROSOFT.": ""}.get(found[0], found[0])

    return "=" + _OPEN_FORMULA.sub(piece, re.sub(r"\A(\w+:)?=?", "", formula)[:8192])
