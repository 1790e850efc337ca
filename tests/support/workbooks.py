"""Sample workbooks, as programs write them."""

import io
from functools import cache

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import PatternFill
from xlsxwriter.color import Color

from gateway.documents.readers.office import libreoffice
from tests.support.office_files import edited, saved

_FILTERS = {"xlsx": "Calc MS Excel 2007 XML", "ods": "calc8", "xls": "MS Excel 97"}


def written(fill_in):
    """The workbook that `fill_in(sheet, make_format)` writes with XlsxWriter."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        fill_in(book.add_worksheet("Sample"), lambda **settings: book.add_format(settings))
    return out.getvalue()


def table(*rows, change=None):
    """A workbook from openpyxl, which saves no results of formulas. `change` is given its sheet."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    return saved(book)


def plan(build="CD"):
    """A Gantt chart of filled cells. `build` has the columns of the second bar."""

    def paint(sheet):
        for place in ("B2", "C2", *(f"{column}3" for column in build), "F4"):
            sheet[place].fill = PatternFill("solid", fgColor="3377CC")

    return table(["Task", "Jan", "Feb", "Mar", "Apr", "May"], ["Design"], ["Build"], ["Go-live"], change=paint)


def saved_again(content, suffix="xlsx"):
    """The workbook as LibreOffice saves it. The test is skipped where Calc is missing."""
    if not has_calc():
        pytest.skip("needs LibreOffice Calc")
    return libreoffice.convert(content, "xlsx", _FILTERS["xlsx"], f"{suffix}:{_FILTERS[suffix]}", seconds=120)


@cache
def has_calc():
    return libreoffice.convert(table([1]), "xlsx", _FILTERS["xlsx"], "ods:calc8", seconds=120) is not None


def without_libreoffice(monkeypatch):
    monkeypatch.setattr(libreoffice, "program", lambda: None)


def with_check_box(content, *, ticked):
    """Turns the workbook's button into a check box, which XlsxWriter can't write."""
    state = f"<x:Checked>{ticked:d}</x:Checked>"
    return edited(content, "xl/drawings/vmlDrawing1.vml", 'ObjectType="Button">', f'ObjectType="Checkbox">{state}')


def status_report():
    """One of each kind of formatting that carries meaning."""

    def fill_in(sheet, look):
        sheet.merge_range("A1:C1", "Sample report", look(bold=True, bg_color="#1F3864", font_color="white", border=1))
        sheet.write_row("A2", ["Item", "Amount", "Note"], look(bold=True, bottom=1))
        sheet.write_column("A3", ["Loss", "Hosting", "Support", "Dose", "Start", "Agreed", "Phase"])
        sheet.write("B3", -1500, look(num_format="#,##0.00;[Red]#,##0.00"))
        sheet.write("C3", "Cancelled", look(font_strikeout=True))
        sheet.write_rich_string("B4", look(font_strikeout=True), "900", "750")
        sheet.write_rich_string("B5", "1,200", look(font_script=1), "1")
        sheet.write_rich_string("B6", "50 ", look(font_name="Symbol"), "m", "g")
        sheet.write("C6", "ü", look(font_name="Wingdings"))
        sheet.write("B7", 46082, look(num_format=14))
        sheet.write("C7", "Our margin", look(font_color="white"))
        sheet.write("B8", True)
        sheet.insert_button("C8", {"caption": "Renews automatically"})
        sheet.write_blank("B9", None, look(bg_color="#3377CC"))
        sheet.write("C9", "Late", look(bg_color=Color((5, 2))))
        sheet.conditional_format(
            "C9", {"type": "cell", "criteria": "==", "value": '"Late"', "format": look(font_color="red")}
        )

    return with_check_box(written(fill_in), ticked=True)
