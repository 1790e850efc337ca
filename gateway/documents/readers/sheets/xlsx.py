"""Reads an xlsx or xlsm workbook, ordinary or Strict."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from gateway.documents.errors import Unreadable
from gateway.documents.model import Document
from gateway.documents.model.blocks import Aside, Block
from gateway.documents.model.sheets import Sheet, SheetCell
from gateway.documents.pictures import Pictures
from gateway.documents.readers.office.date_format import day_count
from gateway.documents.readers.office.graphics import description, graphic
from gateway.documents.readers.office.markup import child, first, integer, is_true, local, real
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.reading import Reading, lines
from gateway.documents.readers.office.shape_text import paragraphs
from gateway.documents.readers.sheets import grid
from gateway.documents.readers.sheets import xlsx_layout as layout
from gateway.documents.readers.sheets.print_margins import margin_text
from gateway.documents.readers.sheets.references import moved, place, without_prefixes
from gateway.documents.readers.sheets.xlsx_flags import flags

_ESCAPE = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")
_UNUSED = "The file holds text that no cell shows, such as earlier contents or aids to pronunciation. It is not shown."
_OLDER_COMMENT = "The file holds copies of its comments for older programs. The copies are not shown."
_NOT_SHOWN = {
    "pivotCacheDefinition": "A pivot table is shown as it was saved. The data that it keeps with it is not shown.",
    "revisionHeaders": "The workbook keeps a history of changes, which is not shown.",
    "externalLink": "Values from other workbooks are shown as they were last saved.",
    "rdRichValue": "Pictures and linked data inside cells are not shown. Such a cell may read #VALUE!.",
}


def read(package: Package, pictures: Pictures) -> Document:
    reading = Reading(package, pictures)
    tabs = layout.tabs(package)
    book = _Workbook(reading, tabs)
    sheets = [book.sheet(tab) for tab in tabs]
    for relation in package.relations(package.main).values():
        if relation.kind in _NOT_SHOWN:
            reading.notice(_NOT_SHOWN[relation.kind])
    return reading.document(sheets, flags(package))


class _Workbook:
    def __init__(self, reading: Reading, tabs: list[layout.Tab]) -> None:
        self._reading, self._package = reading, reading.package
        package = reading.package
        self._formats = layout.formats(package)
        self._from_1904 = is_true(child(package.xml(package.main), "x:workbookPr").get("date1904"))
        self._placeholders = layout.results_are_placeholders(package, tabs)
        strings = package.related_xml(package.main, "sharedStrings")
        reading.leave_out(strings, _UNUSED)
        self._strings = strings.findall("x:si")
        self._texts: dict[Element, str] = {}
        self._people = {
            one.get("id"): one.get("displayName", "") for one in package.related_xml(package.main, "person")
        }

    def sheet(self, tab: layout.Tab) -> Sheet:
        cells = grid.arranged(self._cells(tab.root), _merges(tab.root))
        pane = first(child(tab.root, "x:sheetViews"), "x:pane")
        return Sheet(
            tab.name,
            cells,
            tab.hidden,
            layout.hidden_rows(tab.root),
            layout.hidden_columns(tab.root) & {cell.column for cell in cells},
            max(integer(pane.get("ySplit")), 0) if pane.get("state", "").startswith("frozen") else 0,
            tuple(self._blocks(tab)),
        )

    def _cells(self, sheet: Element) -> Iterator[SheetCell]:
        shared: dict[str | None, tuple[str, int, int]] = {}
        for row, column, element in layout.cells(sheet):
            cell = self._value(row, column, element)
            if (written := element.find("x:f")) is not None:
                formula = without_prefixes(written.text or "")[:8192]
                if written.get("t") == "shared":
                    formula, top, left = shared.setdefault(written.get("si"), (formula, row, column))
                    formula = moved(formula, row - top, column - left)
                elif written.get("t") == "dataTable":
                    formula = f"TABLE({written.get('r1', '')},{written.get('r2', '')})"
                formula = f"={formula.removeprefix('=')}"
                if self._placeholders or not layout.has_result(element):
                    self._reading.notice(grid.UNCALCULATED)
                    cell = SheetCell(row, column, formula, bold=cell.bold)
                cell = replace(cell, formula=formula)
            if cell.text or cell.value or cell.formula:
                yield cell

    def _value(self, row: int, column: int, element: Element) -> SheetCell:
        code, bold = self._formats.get(element.get("s", "0"), ("", False))
        stored = element.findtext("x:v") or ""
        number = None
        match element.get("t", "n"):
            case "s" if stored:
                if not 0 <= (index := integer(stored, -1)) < len(self._strings):
                    raise Unreadable("damaged")
                stored = self._text(self._strings[index])
            case "inlineStr":
                stored = self._text(child(element, "x:is")) or stored
            case "b" if stored:
                stored = "TRUE" if is_true(stored) else "FALSE"
            case "d" if code:
                number = day_count(stored, from_1904=self._from_1904)
            case "n":
                number = real(stored)
        if number is None:
            return grid.text_cell(row, column, stored, code, bold=bold)
        return grid.number_cell(row, column, number, code, from_1904=self._from_1904, bold=bold)

    def _text(self, rich: Element) -> str:
        if rich not in self._texts:
            runs = (child(one, "x:t") if one.tag == "x:r" else one for one in rich if one.tag in ("x:t", "x:r"))
            text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), "".join(map(self._reading.take, runs)))
            self._texts[rich] = text.replace("\r\n", "\n")
        return self._texts[rich]

    def _blocks(self, tab: layout.Tab) -> Iterator[Block]:
        yield from self._comments(tab.part)
        for part in self._package.related(tab.part, "drawing"):
            yield from self._drawn(part, self._package.xml(part), "", hidden=False)
        yield from self._drawn(tab.part, child(tab.root, "x:oleObjects"), "", hidden=False)
        for margin in child(tab.root, "x:headerFooter"):
            if blocks := lines(margin_text(margin.text or "", tab.name)):
                yield Aside("header" if margin.tag.endswith("Header") else "footer", blocks, "when printed")

    def _comments(self, sheet: str) -> Iterator[Aside]:
        threaded = set()
        for one in self._package.related_xml(sheet, "threadedComment"):
            threaded.add(one.get("ref"))
            text = "".join(self._reading.take(inner) for inner in one if local(inner) == "text")
            if text:
                yield grid.comment(
                    *place(one.get("ref", "")) or (0, 0), self._people.get(one.get("personId"), ""), text
                )
        notes = self._package.related_xml(sheet, "comments")
        authors = dict(enumerate(author.text or "" for author in child(notes, "x:authors")))
        for one in child(notes, "x:commentList"):
            if one.get("ref") in threaded:
                self._reading.leave_out(one, _OLDER_COMMENT)
            else:
                author = authors.get(integer(one.get("authorId")), "")
                yield grid.comment(*place(one.get("ref", "")) or (0, 0), author, self._text(child(one, "x:text")))

    def _drawn(self, part: str, element: Element, alt: str, *, hidden: bool) -> Iterator[Block]:
        for one in self._reading.children(element):
            if one.tag.startswith("xdr:nv"):
                properties = child(one, "xdr:cNvPr")
                alt, hidden = description(properties), hidden or layout.is_switched_off(properties)
            elif one.tag == "xdr:txBody":
                if found := paragraphs(self._reading, part, one, hidden=hidden):
                    yield Aside("text_box", tuple(found))
            elif block := graphic(self._reading, part, one, alt):
                yield block
            else:
                yield from self._drawn(part, one, alt, hidden=hidden)


def _merges(sheet: Element) -> Iterator[tuple[int, int, int, int]]:
    for merge in child(sheet, "x:mergeCells"):
        start, _, end = merge.get("ref", "").partition(":")
        if (top_left := place(start)) and (bottom_right := place(end)):
            yield (*top_left, *bottom_right)
