"""Where an OpenDocument spreadsheet keeps its rows and cells, each of which may stand for many alike."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gateway.documents.readers.office.markup import NAMESPACES, child, first, integer
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.sheets.references import COLUMNS, ROWS

TABLE, OFFICE, STYLE, TEXT, XLINK = (
    f"{{{NAMESPACES[prefix]}}}" for prefix in ("table", "office", "style", "text", "xlink")
)


def tables(package: Package) -> list[tuple[Element, bool]]:
    """Each sheet, and whether it is hidden."""
    root = package.xml("content.xml")
    hiding = {
        style.get(f"{STYLE}name")
        for style in root.iter("style:style")
        if child(style, "style:table-properties").get(f"{TABLE}display") == "false"
    }
    found = first(root, "office:spreadsheet").findall("table:table")
    return [(table, table.get(f"{TABLE}style-name") in hiding) for table in found]


def rows(table: Element) -> Iterator[tuple[range, Element]]:
    return _repeated(_lines(table, "table:table-row"), "rows", ROWS)


def columns(table: Element) -> Iterator[tuple[range, Element]]:
    return _repeated(_lines(table, "table:table-column"), "columns", COLUMNS)


def all_cells(row: Element) -> Iterator[tuple[range, Element]]:
    return _repeated(iter(row), "columns", COLUMNS)


def cells(row: Element) -> Iterator[tuple[range, Element]]:
    """Those with something in them."""
    return ((span, cell) for span, cell in all_cells(row) if is_used(cell))


def is_used(cell: Element) -> bool:
    return bool(len(cell) or cell.get(f"{TABLE}formula") or cell.get(f"{OFFICE}value-type"))


def is_hidden(line: Element) -> bool:
    return line.get(f"{TABLE}visibility", "visible") != "visible"


def hidden_columns(table: Element) -> set[int]:
    return {at for span, column in columns(table) if is_hidden(column) for at in span}


def is_uncalculated(cell: Element) -> bool:
    return bool(cell.get(f"{TABLE}formula")) and not cell.get(f"{OFFICE}value-type") and cell.find("text:p") is None


def _lines(element: Element, tag: str) -> Iterator[Element]:
    for node in element:
        if node.tag == tag:
            yield node
        elif node.tag.endswith(("-group", "-rows", "-columns")):
            yield from _lines(node, tag)


def _repeated(elements: Iterator[Element], what: str, most: int) -> Iterator[tuple[range, Element]]:
    at = 0
    for element in elements:
        count = max(min(integer(element.get(f"{TABLE}number-{what}-repeated"), 1), most - at), 1)
        yield range(at, at + count), element
        at += count
