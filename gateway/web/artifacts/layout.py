"""A converted document, cut to what one page shows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from gateway.documents.compare.documents.sheets import header_row
from gateway.documents.compare.window import Window, window
from gateway.documents.model import Block, Document, Flow, Page, Part, Run, Sheet, SheetCell, Slide, Table
from gateway.documents.text import block_lines, column_name, page_runs
from gateway.web.artifacts.file import Place
from gateway.web.artifacts.tables import CELL_COST, ROWS_ON_A_PAGE

_BLOCK_COST = 30
_PICTURE_COST = 1_000
_LEAST_FOR_A_SHEET = 8_000
_TABLE_ROWS = 200
_SPILLS_FROM = 24
_BLANK = SheetCell(0, 0, "")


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


@dataclass(frozen=True, slots=True)
class ShownPart:
    kind: Literal["flow", "slide", "page"]
    index: int
    part: Part
    runs: tuple[Run, ...] = ()


@dataclass(frozen=True, slots=True)
class Layout:
    sections: list[ShownPart | ShownSheet]
    window: Window
    unit: str
    """What the window counts."""
    notices: tuple[str, ...]


def lay_out(document: Document, place: Place, limit: int) -> Layout:
    parts = document.parts
    if all(isinstance(part, Flow) for part in parts):
        blocks = [piece for part in parts for block in part.blocks for piece in _pieces(block)]
        shown = window([_weight([block]) for block in blocks], place.start, limit)
        flow = Flow(tuple(blocks[shown.start : shown.stop]))
        return Layout([ShownPart("flow", 0, flow)], shown, "paragraph", document.notices)
    if place.sheet is not None and place.sheet in range(len(parts)) and isinstance(sheet := parts[place.sheet], Sheet):
        return Layout([_sheet(place.sheet, sheet, place.start, limit)], window([0], 0, 0), "", document.notices)
    weights = [_part_weight(part) for part in parts]
    share = _share(weights, limit)
    weights = [min(one, share) if isinstance(part, Sheet) else one for part, one in zip(parts, weights, strict=True)]
    shown = window(weights, place.start, limit)
    sections = [_section(index, parts[index], share) for index in range(shown.start, shown.stop)]
    return Layout(sections, shown, type(parts[0]).__name__.lower(), document.notices)


def _share(weights: Sequence[int], limit: int) -> int:
    """What each long sheet may take, once the short ones are shown whole."""
    for index, weight in enumerate(sorted(weights)):
        if weight > (share := limit // (len(weights) - index)):
            return max(share, _LEAST_FOR_A_SHEET)
        limit -= weight
    return max(weights)


def _section(index: int, part: Part, share: int) -> ShownPart | ShownSheet:
    match part:
        case Sheet():
            return _sheet(index, part, 0, share)
        case Page():
            return ShownPart("page", index, part, tuple(page_runs(part)))
        case Slide():
            return ShownPart("slide", index, part)
        case Flow():
            return ShownPart("flow", index, part)


def _weight(blocks: Sequence[Block]) -> int:
    return sum(_BLOCK_COST + len(line) for line in block_lines(blocks))


def _part_weight(part: Part) -> int:
    if isinstance(part, Sheet):
        return _PICTURE_COST + _weight(part.blocks) + sum(_row_weights(_by_row(part), _columns(part)))
    words = sum(len(word.text) + 1 for word in part.words) if isinstance(part, Page) else 0
    return _PICTURE_COST + _weight(part.blocks) + words


def _pieces(block: Block) -> Iterator[Block]:
    """A long table in stretches that a page can end between, each under the header."""
    if not isinstance(block, Table) or len(block.rows) <= _TABLE_ROWS:
        yield block
        return
    start = reach = 0
    for index, row in enumerate(block.rows, 1):
        reach = max(reach, index, *(index - 1 + cell.rows for cell in row))
        if index == len(block.rows) or (index - start >= _TABLE_ROWS and reach == index):
            yield Table(block.rows[: min(start, block.header_rows)] + block.rows[start:index], block.header_rows)
            start = index


def _by_row(sheet: Sheet) -> list[list[SheetCell]]:
    return [list(cells) for _, cells in groupby(sheet.cells, lambda cell: cell.row)]


def _columns(sheet: Sheet) -> list[int]:
    return sorted({cell.column for cell in sheet.cells})


def _row_weights(rows: Sequence[Sequence[SheetCell]], columns: Sequence[int]) -> list[int]:
    return [len(columns) * CELL_COST + sum(len(cell.text) + len(cell.formula) for cell in row) for row in rows]


def _sheet(index: int, sheet: Sheet, start: int, limit: int) -> ShownSheet:
    rows, columns, head = _by_row(sheet), _columns(sheet), header_row(sheet)
    shown = window(_row_weights(rows, columns), start, limit, ROWS_ON_A_PAGE)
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
