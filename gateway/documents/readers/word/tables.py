"""A Word table, whose merged cells are marked one row at a time, as a table with spans."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from gateway.documents.model.blocks import Block, Cell, Table
from gateway.documents.readers.office.markup import W, child, integer, is_true
from gateway.documents.readers.office.reading import Reading
from gateway.documents.readers.word.styles import is_on, own_settings, value

_MOST_COLUMNS = 64


@dataclass(slots=True)
class _Growing:
    blocks: list[Block]
    columns: int
    rows: int = 1


def table(reading: Reading, element: Element, content: Callable[[Element, Element], list[Block]]) -> Table:
    """`content` reads a cell, given its row and itself."""
    rows: list[list[_Growing]] = []
    above: dict[int, _Growing] = {}
    headers = 0
    for row in _within(reading, element, "w:tr"):
        settings = own_settings(child(row, "w:trPr"))
        headers += headers == len(rows) and is_on(settings, "w:tblHeader")
        column = min(max(integer(settings.get("w:gridBefore")), 0), _MOST_COLUMNS)
        cells = [_Growing([], column)] if column else []
        here = {}
        for cell in _within(reading, row, "w:tc"):
            look = own_settings(child(cell, "w:tcPr"))
            width = min(max(integer(look.get("w:gridSpan")), 1), _MOST_COLUMNS)
            blocks = content(row, cell)
            if look.get("w:vMerge", "restart") != "restart" and column in above and above[column].columns == width:
                here[column] = above[column]
                here[column].rows += 1
                here[column].blocks += blocks
            elif look.get("w:hMerge", "restart") != "restart" and cells:
                cells[-1].columns += width
                cells[-1].blocks += blocks
            else:
                here[column] = _Growing(blocks, width)
                cells.append(here[column])
            column += width
        rows.append(cells)
        above = here
    done = tuple(tuple(Cell(tuple(one.blocks), one.rows, one.columns) for one in row) for row in rows)
    headers = headers or _styled_as_header(element, done)
    return Table(done, headers if headers < len(done) else 0)


def _styled_as_header(element: Element, rows: tuple[tuple[Cell, ...], ...]) -> int:
    """Word marks the first row of nearly every table as a header, but only some table styles draw it as one."""
    plain = value(element, "w:tblPr", "w:tblStyle") in ("", "TableGrid", "TableNormal")
    marked = is_true(child(element, "w:tblPr", "w:tblLook").get(f"{W}firstRow"))
    return int(marked and not plain and all(cell.rows == 1 for row in rows[:1] for cell in row))


def _within(reading: Reading, element: Element, tag: str) -> Iterator[Element]:
    """Rows and cells may be wrapped, as in content controls."""
    for one in reading.children(element):
        if one.tag == tag:
            yield one
        elif not one.tag.endswith("Pr"):
            yield from _within(reading, one, tag)
