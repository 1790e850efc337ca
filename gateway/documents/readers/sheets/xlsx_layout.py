"""Where an xlsx workbook keeps its sheets, cells and formats. Reading it and finding its flags both start here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from gateway.documents.errors import Unreadable
from gateway.documents.readers.office.markup import R, child, first, integer, is_true, real
from gateway.documents.readers.office.number_format import BUILT_IN
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.sheets.references import COLUMNS, place


class Tab(NamedTuple):
    name: str
    part: str
    root: Element
    hidden: bool


def tabs(package: Package) -> list[Tab]:
    found: list[Tab] = []
    for sheet in child(package.xml(package.main), "x:sheets").findall("x:sheet"):
        part = package.target(package.main, sheet.get(f"{R}id")) or ""
        if (not part and sheet.get(f"{R}id")) or any(part and part == tab.part for tab in found):
            raise Unreadable("damaged")
        root = package.xml(part) if part else Element("")
        found.append(Tab(sheet.get("name", ""), part, root, sheet.get("state", "visible") != "visible"))
    if not found:
        raise Unreadable("damaged")
    return found


def number_formats(package: Package) -> dict[str, str]:
    """The code of each style, by a cell's `s` attribute."""
    styles = package.related_xml(package.main, "styles")
    own = {integer(entry.get("numFmtId")): entry.get("formatCode", "") for entry in child(styles, "x:numFmts")}
    codes = {**BUILT_IN, **own}
    return {str(at): codes.get(integer(xf.get("numFmtId")), "") for at, xf in enumerate(child(styles, "x:cellXfs"))}


def rows(sheet: Element) -> Iterator[tuple[int, Element]]:
    index = -1
    for row in child(sheet, "x:sheetData"):
        index = max(integer(row.get("r"), index + 2) - 1, 0)
        yield index, row


def cells(sheet: Element, *, empty: bool = False) -> Iterator[tuple[int, int, Element]]:
    """The row, column and element of each cell that has something in it, or with `empty` of every cell."""
    for row, element in rows(sheet):
        column = -1
        for cell in element:
            at, column = place(cell.get("r", "")) or (row, column + 1)
            if empty or len(cell):
                yield at, column, cell


def hidden_rows(sheet: Element) -> frozenset[int]:
    return frozenset(at for at, row in rows(sheet) if is_true(row.get("hidden")) or real(row.get("ht")) == 0)


def hidden_columns(sheet: Element) -> frozenset[int]:
    hidden: set[int] = set()
    spans = (span for span in child(sheet, "x:cols") if is_true(span.get("hidden")) or real(span.get("width")) == 0)
    done = 0
    for start, end in sorted((integer(span.get("min")) - 1, min(integer(span.get("max")), COLUMNS)) for span in spans):
        hidden.update(range(max(start, done), end))
        done = max(done, end)
    return frozenset(hidden)


def results_are_placeholders(package: Package, sheets: list[Tab]) -> bool:
    """Some programs can't calculate, so they save 0 for every formula and ask Excel to calculate on opening."""
    if not is_true(child(package.xml(package.main), "x:calcPr").get("fullCalcOnLoad")):
        return False
    formulas = (cell for tab in sheets for cell in tab.root.iter("x:c") if cell.find("x:f") is not None)
    return all(child(cell, "x:v").text in (None, "0") for cell in formulas)


def has_result(cell: Element) -> bool:
    saved = cell.find("x:v")
    return cell.find("x:is") is not None or (saved is not None and bool(saved.text or cell.get("t") == "str"))


def is_switched_off(properties: Element) -> bool:
    """Of a shape. Excel marks its buttons and check boxes as hidden too, since it draws them from another part."""
    return is_true(properties.get("hidden")) and not first(properties, "?:compatExt").tag
