"""Cutting a sheet to the rows that one page shows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import Literal, NamedTuple

from gateway.documents.compare.window import Window, window
from gateway.documents.model.sheet_outline import outline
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
    stays: bool
    """Whether it names its row, and so stays in view while the others scroll."""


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
    has_calculated: bool
    staying: str
    """The letter of the column that stays in view."""
    has_wide_numbers: bool
    kind: Literal["sheet"] = "sheet"


def by_row(sheet: Sheet) -> list[list[SheetCell]]:
    return [list(cells) for _, cells in groupby(sheet.cells, lambda cell: cell.row)]


def shown_columns(sheet: Sheet) -> list[int]:
    return sorted({cell.column for cell in sheet.cells})


def row_weights(rows: Sequence[Sequence[SheetCell]], columns: Sequence[int]) -> list[int]:
    return [len(columns) * CELL_COST + sum(len(cell.text) + len(cell.formula) for cell in row) for row in rows]


def shown_sheet(index: int, sheet: Sheet, start: int, limit: int) -> ShownSheet:
    rows, columns = by_row(sheet), shown_columns(sheet)
    head, _, label = outline(sheet)
    shown = window(row_weights(rows, columns), start, limit, ROWS_ON_A_PAGE)
    rows = [row for row in rows[: shown.start] if row[0].row == head] + rows[shown.start : shown.stop]
    cells = [cell for row in rows for cell in row]
    body = [cell for cell in cells if head is not None and cell.row > head and cell.text]
    figures = {cell.column for cell in body if cell.numeric} - {cell.column for cell in body if not cell.numeric}
    laid = []
    for row, spans in zip(rows, _spanned(rows, columns), strict=True):
        number, line = row[0].row, []
        for column, cell, down, across in spans:
            right = cell.numeric or (number == head and across == 1 and column in figures)
            line.append(
                ShownCell(cell, down, across, column in sheet.hidden_columns, right, column == label and across == 1)
            )
        laid.append(ShownRow(number + 1, number in sheet.hidden_rows, number == head, line))
    return ShownSheet(
        index,
        sheet,
        [(column_name(column), column in sheet.hidden_columns) for column in columns],
        laid,
        shown,
        has_formulas=any(cell.formula for cell in cells),
        has_calculated=any(cell.calculated for cell in cells),
        staying="" if label is None else column_name(label),
        has_wide_numbers=any(row.number > 999 for row in laid),
    )


def _spanned(
    rows: Sequence[Sequence[SheetCell]], columns: list[int]
) -> Iterator[list[tuple[int, SheetCell, int, int]]]:
    """For each row, the cells that none covers: the column, the cell, and the shown rows and columns that it spans."""
    numbers = [row[0].row for row in rows]
    taken = {(cell.row, cell.column) for row in rows for cell in row}
    covered: set[tuple[int, int]] = set()
    for at, row in enumerate(rows):
        number, cells = numbers[at], {cell.column: cell for cell in row}
        line = []
        for place, column in enumerate(columns):
            if (number, column) in covered:
                continue
            cell, down, across = cells.get(column, _BLANK), [number], [column]
            if cell.rows > 1 or cell.columns > 1:
                down = [below for below in numbers[at : at + cell.rows] if below < number + cell.rows]
                across = [beside for beside in columns[place : place + cell.columns] if beside < column + cell.columns]
            elif cell is row[-1] and len(cell.text) >= _SPILLS_FROM and not (cell.numeric or cell.look.fill):
                # As in a spreadsheet, a title runs on over the empty cells beside it. A fill does not.
                across = columns[place:]
            under = set(product(down, across)) - {(number, column)}
            if not (under.isdisjoint(taken) and under.isdisjoint(covered)):
                down, across, under = [number], [column], set()
            covered |= under
            line.append((column, cell, len(down), len(across)))
        yield line
