"""A sheet as plain text, in which each cell keeps its column."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from gateway.documents.model.sheets import Sheet, SheetCell


def sheet_lines(sheet: Sheet) -> Iterator[str]:
    yield f"Sheet: {sheet.name}{' (hidden)' * sheet.hidden}"
    columns = sorted({cell.column for cell in sheet.cells})
    for row, cells in groupby(sheet.cells, lambda cell: cell.row):
        texts = {cell.column: _cell_text(cell) for cell in cells}
        last = max(texts)
        line = " | ".join(texts.get(column, "") for column in columns if column <= last)
        yield f"{row + 1}{' (hidden)' * (row in sheet.hidden_rows)}: {line}"


def _cell_text(cell: SheetCell) -> str:
    return " ".join(filter(None, (cell.text, cell.formula and f"[{cell.formula}]")))
