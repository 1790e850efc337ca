"""The changes in a workbook: by sheet, then by cell, in values and in formulas."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec import structs

from gateway.documents.compare.align import Budget
from gateway.documents.compare.documents.passages import block_changes
from gateway.documents.compare.documents.sheet_excerpt import laid_out, text_cell
from gateway.documents.compare.documents.sheet_results import GridCell, GridChanges, GridColumn, GridRow, SheetChanges
from gateway.documents.compare.grids import MOST_CELLS, Match, kind_of, match_grids
from gateway.documents.compare.model import ChangeKind, Span
from gateway.documents.compare.pairing import Pair, Side, paired
from gateway.documents.model.sheets import Sheet, SheetCell
from gateway.documents.text import column_name

__all__ = ["SheetChanges", "header_row", "sheet_changes"]

_SHEET = r"(?P<sheet>'(?:[^']|'')+'|[^\W\d][\w.]*)!"
_CELL = r"\$?[A-Z]{1,3}\$?\d{1,7}"
_RANGE = rf"{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d{{1,7}}:\$?\d{{1,7}}"
_REFERENCE = re.compile(rf'"[^"]*"|(?<![\w.])(?:{_SHEET})?(?P<range>{_RANGE})(?![\w(])')
_NONE = Sheet("", ())
_BLANK = SheetCell(0, 0, "")


def header_row(sheet: Sheet) -> int | None:
    """The last frozen row that names columns or else, near the top, the first that is nearly as full as any."""
    filled = Counter(cell.row for cell in sheet.cells[:5000])
    rows = sorted(filled)[:30]
    full = [row for row in rows[:12] if filled[row] >= max(2, 0.6 * max(filled[one] for one in rows))]
    frozen = [row for row in full if row < sheet.frozen_rows]
    if frozen or not full:
        return frozen[-1] if frozen else None
    # Years may head the columns, but a row that starts with a number in its first column is data.
    starts = next(cell for cell in sheet.cells if cell.row == full[0])
    return None if starts.numeric and starts.column == min(cell.column for cell in sheet.cells[:5000]) else full[0]


def _with_result_only(cell: SheetCell) -> SheetCell:
    """A formula with no saved result is shown as its text, which would change with every row inserted above it."""
    return structs.replace(cell, text="") if cell.formula and cell.text == cell.formula else cell


class _Used:
    """A sheet without its empty rows and columns."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.cells = {(cell.row, cell.column): _with_result_only(cell) for cell in sheet.cells}
        self.rows = sorted({cell.row for cell in sheet.cells})
        self.columns = sorted({cell.column for cell in sheet.cells})
        self.header = header_row(sheet)
        self.head = 0 if self.header is None else self.rows.index(self.header)
        self.too_big = len(self.rows) * len(self.columns) > MOST_CELLS

    def at(self, row: int | None, column: int | None) -> SheetCell | None:
        return None if row is None or column is None else self.cells.get((self.rows[row], self.columns[column]), _BLANK)

    def texts(self) -> list[list[str]]:
        found = ((self.cells.get((row, column), _BLANK) for column in self.columns) for row in self.rows)
        return [[cell.text or _REFERENCE.sub("@", cell.formula) for cell in row] for row in found]


class _Moves:
    """Where the rows, or the columns, of the old sheet are in the new."""

    def __init__(self, pairs: Sequence[Pair], old: Sequence[int], new: Sequence[int]) -> None:
        self._known = [(old[i], new[j]) for i, j in pairs if i is not None and j is not None]

    def __call__(self, place: int) -> int:
        if not self._known:
            return place
        was, now = self._known[min(bisect_left(self._known, (place, 0)), len(self._known) - 1)]
        return place + now - was


@dataclass(frozen=True, slots=True)
class _Sheets:
    old: _Used
    new: _Used
    match: Match | None
    rows: _Moves
    columns: _Moves


def sheet_changes(
    old: Sequence[Sheet], new: Sequence[Sheet], *, only: int | None, start: int, limit: int
) -> Iterator[SheetChanges]:
    """One for each sheet of either version. With `only`, the others come without their cells."""
    pairs = _pair_sheets(old, new)
    matched = [_match(_NONE if i is None else old[i], _NONE if j is None else new[j]) for i, j in pairs]
    by_name = {one.old.sheet.name: one for one in matched}
    budget = Budget()
    share = limit if only is not None else limit // max(1, sum(one.old.sheet != one.new.sheet for one in matched))
    kept = [i for i, j in pairs if i is not None and j is not None]
    for index, (pair, one) in enumerate(zip(pairs, matched, strict=True)):
        was, now = one.old.sheet, one.new.sheet
        grid = _grid(one, by_name, start if only == index else 0, share) if only in (None, index) else None
        items = block_changes(was.blocks, now.blocks, budget)
        notes = [] if one.match or was.cells == now.cells else ["This sheet is too big to compare by cell."]
        if None not in pair:
            notes += [f"It was named “{was.name}”."] * (was.name != now.name)
            notes += ["It is now hidden." if now.hidden else "It is no longer hidden."] * (was.hidden != now.hidden)
            notes += ["It has moved."] * (pair[0] != sorted(kept)[kept.index(pair[0] or 0)])
        elif now.hidden:
            notes.append("It is hidden.")
        yield SheetChanges(kind_of(pair, bool(grid or items or notes)), now.name or was.name, tuple(notes), grid, items)


def _pair_sheets(old: Sequence[Sheet], new: Sequence[Sheet]) -> list[Pair]:
    """By name wherever they stand, and the rest by what they hold."""
    places = {sheet.name: i for i, sheet in enumerate(old)}
    found = {j: places.pop(sheet.name) for j, sheet in enumerate(new) if sheet.name in places}
    gone, come = sorted(set(range(len(old))) - {*found.values()}), [j for j in range(len(new)) if j not in found]

    def side(sheets: list[Sheet]) -> Side:
        return Side([one.cells for one in sheets], lambda n: frozenset(cell.text for cell in sheets[n].cells))

    for a, b in paired(side([old[i] for i in gone]), side([new[j] for j in come]), Budget()):
        if a is not None and b is not None:
            found[come[b]] = gone[a]
    removed = sorted(set(gone) - {*found.values()})
    return [*((found.get(j), j) for j in range(len(new))), *((i, None) for i in removed)]


def _match(old: Sheet, new: Sheet) -> _Sheets:
    was, now = _Used(old), _Used(new)
    match = None if was.too_big or now.too_big else match_grids(was.texts(), now.texts(), (was.head, now.head))
    rows, columns = (match.rows, match.columns) if match else ([], [])
    return _Sheets(was, now, match, _Moves(rows, was.rows, now.rows), _Moves(columns, was.columns, now.columns))


def _moved(formula: str, home: _Sheets | None, by_name: Mapping[str, _Sheets]) -> str:
    """As a spreadsheet program would have rewritten it for the rows, columns and sheet names that changed."""

    def reference(found: re.Match[str]) -> str:
        if not found["range"]:
            return found[0]
        name = (found["sheet"] or "").strip("'").replace("''", "'")
        sheets = by_name.get(name) if name else home
        if sheets is None:
            return f"{name}!{found['range']}" if name else found[0]
        cells = re.sub(r"[A-Z]+", lambda n: column_name(max(0, sheets.columns(_column_index(n[0])))), found["range"])
        cells = re.sub(r"\d+", lambda n: str(sheets.rows(int(n[0]) - 1) + 1), cells)
        return f"{sheets.new.sheet.name}!{cells}" if name else cells

    return _REFERENCE.sub(reference, formula)


def _column_index(name: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(name))) - 1


def _grid(sheets: _Sheets, by_name: Mapping[str, _Sheets], start: int, limit: int) -> GridChanges | None:
    old, new, match, budget = sheets.old, sheets.new, sheets.match, Budget()
    if match is None:
        return None

    def rewritten(was: SheetCell, now: SheetCell) -> bool:
        return was.formula != now.formula and _moved(was.formula, sheets, by_name) != _moved(now.formula, None, {})

    def differs(was: SheetCell | None, now: SheetCell | None) -> bool:
        return bool(was and now and (was.text != now.text or not _same_value(was, now) or rewritten(was, now)))

    def cell(was: SheetCell | None, now: SheetCell | None) -> GridCell:
        numeric = any(one and one.numeric for one in (was, now))
        shown = text_cell(was.text if was else None, now.text if now else None, budget, numeric=numeric)
        if not (was and now):
            return structs.replace(shown, formula=_spans((shown.kind, (was or now or _BLANK).formula)))
        if was.text == now.text and not _same_value(was, now):
            shown = text_cell(was.value or was.text, now.value or now.text, budget, numeric=numeric)
        if rewritten(was, now):
            return structs.replace(
                shown, kind="changed", formula=_spans(("removed", was.formula), ("added", now.formula))
            )
        return structs.replace(shown, formula=_spans(("same", now.formula)))

    def row_note(i: int | None, j: int | None) -> str:
        was = None if i is None else old.rows[i] in old.sheet.hidden_rows
        return _hiding(was, None if j is None else new.rows[j] in new.sheet.hidden_rows)

    kinds = [
        kind_of((i, j), "now" in row_note(i, j) or any(differs(old.at(i, a), new.at(j, b)) for a, b in match.columns))
        for i, j in match.rows
    ]

    def row(place: int) -> GridRow:
        i, j = match.rows[place]
        cells = tuple(cell(old.at(i, a), new.at(j, b)) for a, b in match.columns)
        return GridRow(
            kinds[place], str((old.rows[i or 0] if j is None else new.rows[j]) + 1), cells, note=row_note(i, j)
        )

    def column(a: int | None, b: int | None) -> GridColumn:
        was = None if a is None else old.columns[a] in old.sheet.hidden_columns
        note = _hiding(was, None if b is None else new.columns[b] in new.sheet.hidden_columns)
        name = column_name(old.columns[a or 0] if b is None else new.columns[b])
        return GridColumn(kind_of((a, b), "now" in note), name, note)

    head = next((n for n, (_, j) in enumerate(match.rows) if j == new.head and new.header is not None), None)
    return laid_out([column(*pair) for pair in match.columns], kinds, row, head=head, start=start, limit=limit)


def _same_value(was: SheetCell, now: SheetCell) -> bool:
    """Programs save a fraction with 15 to 17 digits, so merely saving a workbook can move the fifteenth by one."""
    if was.value == now.value:
        return True
    try:
        old, new = float(was.value), float(now.value)
    except ValueError:
        return False
    return not (old.is_integer() or new.is_integer()) and math.isclose(old, new, rel_tol=1.1e-14)


def _hiding(was: bool | None, now: bool | None) -> str:
    if was is None or now is None or was == now:
        return "hidden" if was or now else ""
    return "now hidden" if now else "now shown"


def _spans(*parts: tuple[ChangeKind, str]) -> tuple[Span, ...]:
    return tuple(Span(kind, text) for kind, text in parts if text)
