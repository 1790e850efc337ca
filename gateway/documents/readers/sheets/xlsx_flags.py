"""The flags of an xlsx workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gateway.documents.flags import Flag
from gateway.documents.readers.office.markup import local
from gateway.documents.readers.office.number_format import shows_nothing
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.package_flags import package_flags
from gateway.documents.readers.sheets import xlsx_layout as layout
from gateway.documents.readers.sheets.looks import is_unseen
from gateway.documents.readers.sheets.xlsx_styles import Styles

FETCHING_FUNCTION = re.compile(r"\b(WEBSERVICE|RTD|DDE|STOCKHISTORY|IMPORT(RANGE|DATA|XML|HTML|FEED))\(", re.IGNORECASE)
_OTHER_GROUNDS = ("x:conditionalFormatting", "x:tableParts", "x:picture")
"""On a sheet with one of these, white text may lie on another colour than its cell's own."""


def flags(package: Package) -> frozenset[Flag]:
    return frozenset((*package_flags(package), *_of_sheets(package)))


def _of_sheets(package: Package) -> Iterator[Flag]:
    tabs = layout.tabs(package)
    codes, styles = layout.number_formats(package), Styles(package)
    blanking = {key for key, code in codes.items() if shows_nothing(code)}
    unseen = {key for key in codes if is_unseen(styles.of(key).look.font, styles.of(key).look)}
    placeholders = layout.results_are_placeholders(package, tabs)
    if package.related(package.main, "revisionHeaders"):
        yield "tracked_changes"
    for tab in tabs:
        if tab.hidden:
            yield "hidden_sheets"
        yield from _beside_cells(package, tab)
        # Empty rows and columns are often hidden for looks alone.
        rows, columns = layout.hidden_rows(tab.root), layout.hidden_columns(tab.root)
        hiding = blanking if any(tab.root.find(tag) is not None for tag in _OTHER_GROUNDS) else blanking | unseen
        if (rows or columns or hiding) and any(
            row in rows or column in columns or cell.get("s") in hiding for row, column, cell in layout.cells(tab.root)
        ):
            yield "hidden_cells"
        for cell in tab.root.iter("x:c"):
            if (formula := cell.find("x:f")) is not None:
                if placeholders or not layout.has_result(cell):
                    yield "uncalculated"
                if FETCHING_FUNCTION.search(formula.text or ""):
                    yield "external_data"


def _beside_cells(package: Package, tab: layout.Tab) -> Iterator[Flag]:
    for part in package.related(tab.part, "comments", "threadedComment"):
        if any(local(node) in ("comment", "threadedComment") for node in package.xml(part).iter()):
            yield "comments"
    for part in package.related(tab.part, "drawing"):
        for anchor in package.xml(part):
            has_words = any(node.text for node in anchor.iter("a:t"))
            if has_words and any(map(layout.is_switched_off, anchor.iter("xdr:cNvPr"))):
                yield "hidden_text"
