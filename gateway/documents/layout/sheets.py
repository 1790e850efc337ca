"""Cutting a sheet to the rows that one page shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from gateway.documents.compare.documents.sheets import header_row
from gateway.documents.compare.window import Window, window
from gateway.documents.model.sheets import Sheet, SheetCell
from gateway.documents.text import column_name

CELL_COST = 12
ROWS_ON_A_PAGE = 1_000
_BLANK = SheetCell(0, 0, "")
_SPILLS_FROM = 24


class ShownCell(NamedTuple):
    cell: SheetCell
    rows: int
    columns: int
    hidden: bool
    right: bool


class ShownRow(NamedTuple):
    number: int
    hidden: bool
    head: bool
    cells: list[ShownCell]


@dataclass(frozen=True, slots=True)
class ShownSheet:
    index: int
    sheet: Sheet
    columns: list[tuple[str, bool]]
    """The letter of each that holds something, and whether it is hidden."""
    rows: list[ShownRow]
    window: Window
    has_formulas: bool
    kind: Literal["sheet"] = "sheet"


def by_row(sheet: Sheet) -> list[list[SheetCell]]:
    return [list(cells) for _, cells in groupby(sheet.cells, lambda cell: cell.row)]


def shown_columns(sheet: Sheet) -> list[int]:
    return sorted({cell.column for cell in sheet.cells})


def row_weights(rows: Sequence[Sequence[SheetCell]], columns: Sequence[int]) -> list[int]:
    return [len(columns) * CELL_COST + sum(len(cell.text) + len(cell.formula) for cell in row) for row in rows]


def shown_sheet(index: int, sheet: Sheet, start: int, limit: int) -> ShownSheet:
    rows, columns, head = by_row(sheet), shown_columns(sheet), header_row(sheet)
    shown = window(row_weights(rows, columns), start, limit, ROWS_ON_A_PAGE)
    rows = [row for row in rows[: shown.start] if row[0].row == head] + rows[shown.start : shown.stop]
    numbers = [row[0].row for row in rows]
    taken = {(cell.row, cell.column) for row in rows for cell in row}
    body = [cell for row in rows for cell in row if head is not None and cell.row > head]
    figures = {cell.column for cell in body if cell.numeric} - {cell.column for cell in body if not cell.numeric}
    covered: set[tuple[int, int]] = set()
    laid = []
    for at, row in enumerate(rows):
        number, cells = numbers[at], {cell.column: cell for cell in row}
        line = []
        for place, column in enumerate(columns):
            if (number, column) in covered:
                continue
            cell, down, across = cells.get(column, _BLANK), [number], [column]
            if cell.rows > 1 or cell.columns > 1:
                down = [one for one in numbers[at : at + cell.rows] if one < number + cell.rows]
                across = [one for one in columns[place : place + cell.columns] if one < column + cell.columns]
            elif cell is row[-1] and len(cell.text) >= _SPILLS_FROM and not cell.numeric:
                # As in a spreadsheet, a title runs on over the empty cells beside it.
                across = columns[place:]
            under = {(one, other) for one in down for other in across} - {(number, column)}
            if not (under.isdisjoint(taken) and under.isdisjoint(covered)):
                down, across, under = [number], [column], set()
            covered |= under
            right = cell.numeric or (number == head and len(across) == 1 and column in figures)
            line.append(ShownCell(cell, len(down), len(across), column in sheet.hidden_columns, right))
        laid.append(ShownRow(number + 1, number in sheet.hidden_rows, number == head, line))
    letters = [(column_name(column), column in sheet.hidden_columns) for column in columns]
    return ShownSheet(index, sheet, letters, laid, shown, any(cell.formula for row in rows for cell in row))
