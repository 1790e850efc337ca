"""Opens an Excel 97–2003 workbook, and reads the records that xlrd passes over."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import xlrd
from xlrd.compdoc import CompDoc

from gateway.documents.errors import Unreadable
from gateway.documents.readers.office.number_format import BUILT_IN

_BEGIN, _SHEET, _LOCKED, _OTHER_BOOK, _MACROS = 0x809, 0x85, 0x2F, 0x1AE, 0xD3
_OBJECT, _TEXT, _CONTINUE, _CHART_TEXT, _FORMULA = 0x5D, 0x1B6, 0x3C, 0x100D, 0x06
_NOTE = b"\x19\0"


@dataclass(slots=True)
class Tab:
    hidden: bool
    kind: int
    """0 is a worksheet, 1 a sheet of macros and 2 a chart."""
    name: str
    text_boxes: list[str] = field(default_factory=list)
    chart_words: list[str] = field(default_factory=list)
    formulas: dict[tuple[int, int], bool] = field(default_factory=dict)
    """The places of its formulas, and whether each has a result other than empty text."""


@dataclass(slots=True)
class Workbook:
    book: Any
    tabs: list[Tab] = field(default_factory=list)
    macros: bool = False
    external: bool = False
    attachments: bool = False

    @property
    def uncalculated(self) -> bool:
        """Programs that can't calculate save empty text as the result of every formula."""
        results = [result for tab in self.tabs for result in tab.formulas.values()]
        return bool(results) and not any(results)


def opened(content: bytes) -> Workbook:
    try:
        return _opened(content)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # xlrd reports damage with whichever error comes first
        raise Unreadable("damaged") from error


def _opened(content: bytes) -> Workbook:
    log = io.StringIO()
    container = CompDoc(content, logfile=log)
    stream = container.get_named_stream("Workbook") or container.get_named_stream("Book")
    found = Workbook(None, attachments=any(entry.name.startswith("MBD") for entry in container.dirlist))
    by_start: dict[int, Tab] = {}
    tab, is_note, wanted = Tab(False, 0, ""), False, 0
    for at, kind, body in _records(stream):
        if kind == _LOCKED:
            raise Unreadable("password")
        if kind == _SHEET:
            start, state, sheet_kind, length = struct.unpack_from("<IBBB", body)
            by_start[start] = Tab(bool(state & 3), sheet_kind, _string(body[7:])[:length])
        elif kind == _BEGIN:
            tab = by_start.get(at, tab)
        elif kind == _OBJECT:
            is_note = body[4:6] == _NOTE
        elif kind == _TEXT and not is_note:
            wanted = int.from_bytes(body[10:12], "little")
            tab.text_boxes.append("")
        elif kind == _CONTINUE and wanted > 0 and tab.text_boxes:
            tab.text_boxes[-1] += (text := _string(body)[:wanted])
            wanted -= len(text)
        elif kind == _FORMULA:
            row, column = struct.unpack_from("<HH", body)
            tab.formulas[row, column] = (body[6], body[12:14]) != (3, b"\xff\xff")
        elif kind == _CHART_TEXT:
            tab.chart_words.append(_string(body[3:]))
        found.macros |= kind == _MACROS
        found.external |= kind == _OTHER_BOOK and len(body) > 4
    found.tabs = list(by_start.values())
    found.book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=log)
    return found


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    at = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        yield at, kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _string(body: bytes) -> str:
    return body[1:].decode("utf-16-le" if body[:1] == b"\1" else "latin-1", "replace")


def filled(sheet: Any) -> Iterator[tuple[int, int, Any]]:
    for row in range(sheet.nrows):
        yield from ((row, column, cell) for column, cell in enumerate(sheet.row(row)) if cell.value != "")


def format_of(book: Any, cell: Any) -> Any:
    if not 0 <= cell.xf_index < len(book.xf_list):
        raise Unreadable("damaged")
    return book.xf_list[cell.xf_index]


def format_code(book: Any, cell: Any) -> str:
    key = format_of(book, cell).format_key
    own = book.format_map[key].format_str if key in book.format_map else None
    return BUILT_IN[key] if key in BUILT_IN and (key in (14, 22) or not own) else own or ""


def hidden_rows(sheet: Any) -> frozenset[int]:
    return frozenset(at for at, row in sheet.rowinfo_map.items() if row.hidden)


def hidden_columns(sheet: Any) -> frozenset[int]:
    return frozenset(at for at, column in sheet.colinfo_map.items() if column.hidden or not column.width)
