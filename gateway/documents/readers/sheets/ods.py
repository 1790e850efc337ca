"""Reads an OpenDocument spreadsheet. The file holds each cell's text as it was last shown, so nothing is formatted."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import product
from xml.etree.ElementTree import Element

from gateway.documents.errors import Unreadable
from gateway.documents.model import Document
from gateway.documents.model.blocks import Aside, Block, Cell, Notice, Table
from gateway.documents.model.sheets import Sheet, SheetCell
from gateway.documents.pictures import Pictures
from gateway.documents.readers.office.markup import NAMESPACES, child, first, integer, real
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.reading import Reading, lines
from gateway.documents.readers.sheets import grid
from gateway.documents.readers.sheets import ods_layout as layout
from gateway.documents.readers.sheets.ods_flags import flags
from gateway.documents.readers.sheets.ods_layout import OFFICE, STYLE, TABLE, TEXT, XLINK
from gateway.documents.readers.sheets.references import from_open_formula

MOST_CELLS = 500_000
_NUMERIC = ("float", "percentage", "currency", "date", "time")
_STORED = ("value", "date-value", "time-value", "boolean-value", "string-value")
_CONFIG, _FO, _CHART = (f"{{{NAMESPACES[one]}}}" for one in ("config", "fo", "chart"))


def read(package: Package, pictures: Pictures) -> Document:
    reading = Reading(package, pictures)
    book = _Workbook(reading)
    sheets = [book.sheet(table, hidden=hidden) for table, hidden in layout.tables(package)]
    if not sheets:
        raise Unreadable("damaged")
    if "styles.xml" in package:
        reading.leave_out(package.xml("styles.xml"), "Printed headers and footers are not shown.")
    history = first(package.xml("content.xml"), "table:tracked-changes")
    if len(history):
        reading.notice(notice := "The workbook keeps a history of changes, which is not shown.")
        reading.leave_out(history, notice)
    return reading.document(sheets, flags(package))


class _Workbook:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._package = reading, reading.package
        self._cells_left = MOST_CELLS
        parts = [self._package.xml(name) for name in ("content.xml", "styles.xml") if name in self._package]
        self._bold = {
            style.get(f"{STYLE}name")
            for root in parts
            for style in root.iter("style:style")
            if child(style, "style:text-properties").get(f"{_FO}font-weight") == "bold"
        }

    def sheet(self, table: Element, *, hidden: bool) -> Sheet:
        cells: list[SheetCell] = []
        merges = []
        hidden_rows: set[int] = set()
        blocks = list(self._drawn(child(table, "table:shapes")))
        for rows, line in layout.rows(table):
            for columns, element in layout.cells(line):
                blocks += self._over(element, rows.start, columns.start)
                text, value, formula, numeric = self._content(element)
                if not (text or value or formula):
                    continue
                self._cells_left -= len(rows) * len(columns)
                if self._cells_left < 0:
                    raise Unreadable("too_big", f"This file is too big to show here: it has over {MOST_CELLS:,} cells.")
                bold = element.get(f"{TABLE}style-name") in self._bold
                cells += (SheetCell(*at, text, value, formula, numeric, bold) for at in product(rows, columns))
                down, across = (integer(element.get(f"{TABLE}number-{one}-spanned"), 1) for one in ("rows", "columns"))
                if down > 1 or across > 1:
                    merges.append((rows.start, columns.start, rows.start + down - 1, columns.start + across - 1))
                if layout.is_hidden(line):
                    hidden_rows.update(rows)
        name = table.get(f"{TABLE}name", "")
        hidden_columns = frozenset(layout.hidden_columns(table) & {cell.column for cell in cells})
        whole = grid.arranged(cells, merges)
        return Sheet(name, whole, hidden, frozenset(hidden_rows), hidden_columns, self._frozen(name), tuple(blocks))

    def _content(self, cell: Element) -> tuple[str, str, str, bool]:
        formula = from_open_formula(written) if (written := cell.get(f"{TABLE}formula")) else ""
        if layout.is_uncalculated(cell):
            self._reading.notice(grid.UNCALCULATED)
            return formula, "", formula, False
        stored = next(filter(None, (cell.get(f"{OFFICE}{name}") for name in _STORED)), "")
        if cell.get(f"{OFFICE}value") and (number := real(stored)) is not None:
            stored = f"{number:.15g}"
        text = self._text(cell) or stored
        return text, "" if stored == text else stored, formula, cell.get(f"{OFFICE}value-type") in _NUMERIC

    def _text(self, element: Element) -> str:
        found = (one for one in element if one.tag.startswith("text:"))
        return "\n".join(self._line(one) if one.tag in ("text:p", "text:h") else self._text(one) for one in found)

    def _line(self, element: Element) -> str:
        if element.tag == "text:s":
            return " " * min(integer(element.get(f"{TEXT}c"), 1), 100)
        own = {"text:tab": "\t", "text:line-break": "\n"}.get(element.tag) or self._reading.take(element)
        return own + "".join(self._line(one) + (one.tail or "") for one in element)

    def _over(self, cell: Element, row: int, column: int) -> Iterator[Block]:
        for note in cell.findall("office:annotation"):
            yield grid.comment(row, column, child(note, "dc:creator").text or "", self._text(note))
        yield from self._drawn(cell)

    def _drawn(self, element: Element) -> Iterator[Block]:
        is_object = element.find("draw:object") is not None
        for one in element:
            if not one.tag.startswith("draw:"):
                continue
            target = posixpath.normpath(one.get(f"{XLINK}href", "")).lower()
            if one.tag == "draw:object" and f"{target}/content.xml" in self._package:
                yield self._object(self._package.xml(f"{target}/content.xml"))
            elif one.tag == "draw:image" and target in self._package and not is_object:
                alt = child(element, "svg:desc").text or child(element, "svg:title").text or ""
                yield self._reading.pictures.add(self._package.read(target), alt)
            elif one.tag in ("draw:image", "draw:object-ole") and not is_object:
                yield Notice("A picture or an object is here, and is not shown.")
            if words := lines(self._text(one)):
                yield Aside("text_box", words)
            yield from self._drawn(one)

    def _object(self, root: Element) -> Block:
        chart = first(root, "chart:chart")
        if not chart.tag:
            return Notice("An object from another program is here, and is not shown.")
        titles = (one for one in chart.iter() if one.tag in ("chart:title", "chart:subtitle", "chart:footer"))
        blocks = [line for title in titles for line in lines(self._text(title))]
        rows = tuple(tuple(Cell(lines(self._text(cell))) for cell in row) for row in chart.iter("table:table-row"))
        if rows:
            blocks.append(Table(rows, 1))
        return Aside("chart", tuple(blocks), chart.get(f"{_CHART}class", "").removeprefix("chart:"))

    def _frozen(self, sheet: str) -> int:
        if "settings.xml" in self._package:
            for entry in self._package.xml("settings.xml").iter("config:config-item-map-entry"):
                if entry.get(f"{_CONFIG}name") == sheet:
                    items = {one.get(f"{_CONFIG}name"): one.text for one in entry}
                    if items.get("VerticalSplitMode") == "2":
                        return max(integer(items.get("VerticalSplitPosition")), 0)
        return 0
