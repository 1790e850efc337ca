"""What a comparison of two workbooks finds. It is plain data, which holds all that its page shows."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from gateway.documents.compare.documents.passages import Item
from gateway.documents.compare.model import ChangeKind, Span
from gateway.documents.compare.window import Window


class GridCell(Struct, frozen=True, omit_defaults=True):
    kind: ChangeKind
    spans: tuple[Span, ...]
    formula: tuple[Span, ...] = ()
    numeric: bool = False

    @property
    def shows_formula(self) -> bool:
        """Whether its formula is shown unasked: it changed, or it has no result."""
        return not self.text or (self.kind == "changed" and any(span.kind != "same" for span in self.formula))

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class GridRow(Struct, frozen=True, omit_defaults=True, tag=True):
    kind: ChangeKind
    name: str
    cells: tuple[GridCell, ...]
    head: bool = False
    note: str = ""


class FoldedRows(Struct, frozen=True, tag=True):
    lines: int
    kind: Literal["fold"] = "fold"


class GridColumn(Struct, frozen=True, omit_defaults=True):
    kind: ChangeKind
    name: str
    note: str = ""
    spare: bool = False
    """Whether it may be left out, to bring the changed cells into view."""


class GridChanges(Struct, frozen=True):
    columns: tuple[GridColumn, ...]
    rows: tuple[GridRow | FoldedRows, ...]
    window: Window
    counts: dict[ChangeKind, int]
    """Of all the rows, not only those in the window."""
    fits: Literal["phone", "desktop", "nowhere"]
    """With its spare columns."""

    def is_numeric(self, column: int) -> bool:
        cells = [row.cells[column] for row in self.rows if isinstance(row, GridRow) and not row.head]
        return any(cell.numeric for cell in cells) and all(cell.numeric or not cell.text for cell in cells)

    @property
    def has_formulas(self) -> bool:
        return any(cell.formula for row in self.rows if isinstance(row, GridRow) for cell in row.cells)


class SheetChanges(Struct, frozen=True):
    change: ChangeKind
    name: str
    notes: tuple[str, ...]
    grid: GridChanges | None
    items: tuple[Item, ...]
