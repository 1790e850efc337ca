"""Which row of a sheet names its columns, and which columns name its rows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from gateway.documents.model.sheets import Sheet, SheetCell

_Columns: TypeAlias = Mapping[int, Mapping[int, SheetCell]]
"""The cells with text under the header, by column and then by row."""
_SAMPLED_CELLS = 20_000
_MOST_NAMING, _LEADING = 3, 3


class Outline(NamedTuple):
    header: int | None
    naming: tuple[int, ...]
    """The few columns that together tell the rows apart, from the left."""
    label: int | None
    """The one of them to keep in view."""


def outline(sheet: Sheet) -> Outline:
    sample = [cell for cell in sheet.cells[:_SAMPLED_CELLS] if cell.has_content]
    header = _header_row(sample, sheet.frozen_rows)
    by_column: defaultdict[int, dict[int, SheetCell]] = defaultdict(dict)
    for cell in sample:
        if cell.text and (header is None or cell.row > header):
            by_column[cell.column][cell.row] = cell
    if not by_column:
        return Outline(header, (), None)
    worded = [column for column in sorted(by_column) if _is_worded(list(by_column[column].values()))]
    label = _label_column(by_column, worded)
    return Outline(header, _naming_columns(by_column, worded, label), label)


def _header_row(cells: Sequence[SheetCell], frozen_rows: int) -> int | None:
    """The last frozen row that names columns or else, near the top, the first that is nearly as full as any."""
    filled = Counter(cell.row for cell in cells)
    rows = sorted(filled)[:30]
    full = [row for row in rows[:12] if filled[row] >= max(2, 0.6 * max(filled[other] for other in rows))]
    frozen = [row for row in full if row < frozen_rows]
    if frozen or not full:
        return frozen[-1] if frozen else None
    # Years may head the columns, but a row that starts with a number in its first column is data.
    starts = next(cell for cell in cells if cell.row == full[0])
    return None if starts.numeric and starts.column == min(cell.column for cell in cells) else full[0]


def _is_worded(cells: Sequence[SheetCell]) -> bool:
    return 2 * sum(cell.numeric or cell.text == cell.formula for cell in cells) < len(cells)


def _label_column(by_column: _Columns, worded: list[int]) -> int:
    """The first column of words that varies nearly as much as those beside it, or else the first of all."""
    variety = {column: _distinct(by_column, [column]) for column in worded[:_LEADING]}
    return next((column for column in variety if variety[column] >= 0.6 * max(variety.values())), min(by_column))


def _naming_columns(by_column: _Columns, worded: list[int], label: int) -> tuple[int, ...]:
    """The first column and the label, then whichever others tell the most rows apart."""
    columns = sorted(by_column)
    # A number near the left may be a code, a year or a date. One further on is a figure.
    candidates = sorted({*worded, *columns[:-1][:_LEADING]})
    naming = {columns[0], label}
    while len(naming) < _MOST_NAMING and candidates:
        best = max(candidates, key=lambda column: (_distinct(by_column, [*naming, column]), column in worded))
        if _distinct(by_column, [*naming, best]) <= 1.1 * _distinct(by_column, list(naming)):
            break
        naming.add(best)
    return tuple(sorted(naming))


def _distinct(by_column: _Columns, columns: Sequence[int]) -> int:
    chosen = [by_column[column] for column in columns]
    rows = {row for cells in chosen for row in cells}
    return len({tuple([cells[row].text if row in cells else "" for cells in chosen]) for row in rows})
