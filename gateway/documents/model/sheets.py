"""A workbook's sheets."""

from __future__ import annotations

from gateway.documents.model.blocks import Block, Kind, Value


class SheetCell(Value, frozen=True):
    row: int
    column: int
    """Both count from 0."""
    text: str
    """As the sheet formats it."""
    value: str = ""
    """The stored value, if formatting made `text` differ from it."""
    formula: str = ""
    """With its `=`, and A1 references."""
    numeric: bool = False
    bold: bool = False
    rows: int = 1
    columns: int = 1


class Sheet(Kind, frozen=True):
    name: str
    cells: tuple[SheetCell, ...]
    """Only those with something in them, row by row."""
    hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    frozen_rows: int = 0
    blocks: tuple[Block, ...] = ()
    """What lies over the cells: comments, text boxes, charts and pictures."""
