"""What the three workbook formats share in making a sheet's cells."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from gateway.documents.model.blocks import Aside
from gateway.documents.model.sheets import SheetCell
from gateway.documents.readers.office.number_format import format_number, format_text, shows_nothing
from gateway.documents.readers.office.reading import lines
from gateway.documents.readers.sheets.references import name

UNCALCULATED = "Some formulas have no saved result, so their cells show the formula instead of a value."
_MOST_MERGE_STEPS = 2_000_000


def number_cell(row: int, column: int, number: float, code: str, *, from_1904: bool, bold: bool) -> SheetCell:
    stored = f"{number:.15g}"
    text = stored if shows_nothing(code) else format_number(number, code, from_1904=from_1904)
    return SheetCell(row, column, text, "" if text == stored else stored, numeric=True, bold=bold)


def text_cell(row: int, column: int, stored: str, code: str, *, bold: bool) -> SheetCell:
    text = format_text(stored, code) if stored else ""
    return SheetCell(row, column, text if stored.strip() in text else stored, bold=bold)


def comment(row: int, column: int, author: str, text: str) -> Aside:
    return Aside("comment", lines(text), name(row, column) + (f", by {author}" if author.strip() else ""))


def arranged(cells: Iterable[SheetCell], merges: Iterable[tuple[int, int, int, int]]) -> tuple[SheetCell, ...]:
    """In order, with spans. A merge is its first and last row and column; one that would cover a value is undone."""
    found: dict[tuple[int, int], SheetCell] = {}
    for cell in cells:
        if earlier := found.get((cell.row, cell.column)):
            cell = replace(cell, text=f"{earlier.text}\n{cell.text}")
        found[cell.row, cell.column] = cell
    places = sorted(found)
    last_row, last_column = (max((one[axis] for one in places), default=0) for axis in (0, 1))
    covered: set[tuple[int, int]] = set()
    steps = _MOST_MERGE_STEPS
    for top, left, bottom, right in merges:
        bottom, right = min(bottom, last_row), min(right, last_column)
        size = (bottom - top + 1) * (right - left + 1)
        if (top, left) not in found or bottom < top or right < left or size > steps:
            continue
        steps -= size
        area = [(row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)]
        if covered.isdisjoint(area) and not any(one in found for one in area[1:]):
            covered.update(area)
            found[top, left] = replace(found[top, left], rows=bottom - top + 1, columns=right - left + 1)
    return tuple(found[one] for one in places)
