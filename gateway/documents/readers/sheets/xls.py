"""Reads an Excel 97–2003 workbook."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import xlrd

from gateway.documents.model import Document
from gateway.documents.model.blocks import Aside, Block
from gateway.documents.model.sheets import Sheet, SheetCell
from gateway.documents.pictures import Pictures
from gateway.documents.readers.office.reading import lines
from gateway.documents.readers.sheets import grid
from gateway.documents.readers.sheets import xls_records as records
from gateway.documents.readers.sheets.xls_flags import flags_of

_LIMITS = (
    "This is an Excel 97–2003 file. Formulas are shown only as their results, and are not compared. "
    "Pictures, the figures of charts, and printed headers and footers are not shown. Save it as xlsx to see them."
)


def read(content: bytes, pictures: Pictures) -> Document:
    workbook = records.opened(content)
    worksheets = iter(workbook.book.sheets())
    sheets = []
    for tab in workbook.tabs:
        blocks: list[Block] = [Aside("text_box", lines(text)) for text in tab.text_boxes if text.strip()]
        if tab.chart_words:
            blocks.append(Aside("chart", lines("\n".join(tab.chart_words))))
        if tab.kind == 0 and (sheet := next(worksheets, None)):
            unsaved = list(tab.formulas) if workbook.uncalculated else []
            sheets.append(_sheet(sheet, blocks, unsaved))
        else:
            sheets.append(Sheet(tab.name, (), tab.hidden, blocks=tuple(blocks)))
    return Document(tuple(sheets), flags_of(workbook), (_LIMITS,))


def _sheet(sheet: Any, blocks: list[Block], unsaved: list[tuple[int, int]]) -> Sheet:
    merges = ((top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells)
    cells = grid.arranged((*_cells(sheet), *(SheetCell(*at, "[no saved result]") for at in unsaved)), merges)
    notes = (grid.comment(at[0], at[1], note.author, note.text) for at, note in sorted(sheet.cell_note_map.items()))
    return Sheet(
        sheet.name,
        cells,
        bool(sheet.visibility),
        records.hidden_rows(sheet),
        records.hidden_columns(sheet) & {cell.column for cell in cells},
        sheet.horz_split_pos if sheet.panes_are_frozen else 0,
        (*notes, *blocks),
    )


def _cells(sheet: Any) -> Iterator[SheetCell]:
    book = sheet.book
    for row, column, cell in records.filled(sheet):
        code = records.format_code(book, cell)
        font = records.format_of(book, cell).font_index
        bold = font < len(book.font_list) and book.font_list[font].weight >= 700
        match cell.ctype:
            case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                yield grid.number_cell(row, column, float(cell.value), code, from_1904=bool(book.datemode), bold=bold)
            case xlrd.XL_CELL_BOOLEAN:
                yield SheetCell(row, column, "TRUE" if cell.value else "FALSE", bold=bold)
            case xlrd.XL_CELL_ERROR:
                yield SheetCell(row, column, xlrd.error_text_from_code.get(cell.value, "#ERROR!"), bold=bold)
            case _:
                yield grid.text_cell(row, column, cell.value, code, bold=bold)
