"""A Word table, whose merged cells are marked one row at a time, as a table with spans."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from gateway.documents.model.blocks import Block, Cell, Table
from gateway.documents.readers.office.markup import W, child, integer, is_true
from gateway.documents.readers.office.reading import Reading
from gateway.documents.readers.word import looks
from gateway.documents.readers.word.styles import Styles, is_on, own_settings, value

_MOST_COLUMNS = 64
_OPTIONS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
"""The parts of its style that a table uses, which older files give only as the bits of one number."""
_CellReader = Callable[[Element, Element, list[Element]], list[Block]]


@dataclass(slots=True)
class _Growing:
    blocks: list[Block]
    columns: int
    rows: int = 1
    fill: str = ""
    look: str = ""


def table(reading: Reading, styles: Styles, element: Element, content: _CellReader) -> Table:
    """`content` reads a cell, given its row, itself, and what the table's style says of it."""
    rows: list[list[_Growing]] = []
    above: dict[int, _Growing] = {}
    headers = 0
    options, row_elements = _options(element), list(_within(reading, element, "w:tr"))
    for row in row_elements:
        settings = own_settings(child(row, "w:trPr"))
        headers += headers == len(rows) and is_on(settings, "w:tblHeader")
        column = min(max(integer(settings.get("w:gridBefore")), 0), _MOST_COLUMNS)
        cells = [_Growing([], column)] if column else []
        here = {}
        cell_elements = list(_within(reading, row, "w:tc"))
        for at, cell in enumerate(cell_elements):
            kinds = _kinds(options, len(rows), len(row_elements), at, len(cell_elements))
            styled = styles.table_parts(_style(element), kinds)
            look = own_settings(child(cell, "w:tcPr"))
            width = min(max(integer(look.get("w:gridSpan")), 1), _MOST_COLUMNS)
            blocks = content(row, cell, styled)
            if look.get("w:vMerge", "restart") != "restart" and column in above and above[column].columns == width:
                here[column] = above[column]
                here[column].rows += 1
                here[column].blocks += blocks
            elif look.get("w:hMerge", "restart") != "restart" and cells:
                cells[-1].columns += width
                cells[-1].blocks += blocks
            else:
                shadings = (child(source, "w:tcPr", "w:shd") for source in (cell, *styled))
                fill = next((looks.shading(reading.theme, stated) for stated in shadings if stated.tag), "")
                here[column] = _Growing(blocks, width, 1, fill, _diagonals(cell))
                cells.append(here[column])
            column += width
        rows.append(cells)
        above = here
    done = tuple(
        tuple(Cell(tuple(cell.blocks), cell.rows, cell.columns, cell.fill, cell.look) for cell in row) for row in rows
    )
    headers = headers or _styled_as_header(element, done)
    return Table(done, headers if headers < len(done) else 0, _style(element))


def _options(element: Element) -> set[str]:
    stated = child(element, "w:tblPr", "w:tblLook")
    bits = stated.get(f"{W}val", "")
    number = int(bits, 16) if re.fullmatch("[0-9a-fA-F]{1,4}", bits) else 0
    return {name for name, bit in _OPTIONS.items() if is_true(stated.get(f"{W}{name}", str(int(bool(number & bit)))))}


def _kinds(options: set[str], row: int, rows: int, column: int, columns: int) -> list[str]:
    """The kinds of cell that a table's style takes this one for, strongest first."""
    is_header, is_name = "firstRow" in options and row == 0, "firstColumn" in options and column == 0
    applies = {
        "firstRow": is_header,
        "lastRow": "lastRow" in options and row == rows - 1,
        "firstCol": is_name,
        "lastCol": "lastColumn" in options and column == columns - 1,
        f"band{1 + (row - ('firstRow' in options)) % 2}Horz": "noHBand" not in options and not is_header,
        f"band{1 + (column - ('firstColumn' in options)) % 2}Vert": "noVBand" not in options and not is_name,
    }
    return [kind for kind, does in applies.items() if does]


def _style(element: Element) -> str:
    name = value(element, "w:tblPr", "w:tblStyle")
    return "" if name == "TableNormal" else name


def _diagonals(cell: Element) -> str:
    """The lines that cross a cell out."""
    sides = looks.borders(child(cell, "w:tcPr", "w:tcBorders")).split()
    return " ".join(side for side in sides if side in ("tl2br", "tr2bl"))


def _styled_as_header(element: Element, rows: tuple[tuple[Cell, ...], ...]) -> int:
    """Word marks the first row of nearly every table as a header, but only some table styles draw it as one."""
    plain = value(element, "w:tblPr", "w:tblStyle") in ("", "TableGrid", "TableNormal")
    marked = is_true(child(element, "w:tblPr", "w:tblLook").get(f"{W}firstRow"))
    return int(marked and not plain and all(cell.rows == 1 for row in rows[:1] for cell in row))


def _within(reading: Reading, element: Element, tag: str) -> Iterator[Element]:
    """Rows and cells may be wrapped, as in content controls."""
    for node in reading.children(element):
        if node.tag == tag:
            yield node
        elif not node.tag.endswith("Pr"):
            yield from _within(reading, node, tag)
