"""Any two files read as tables or as nothing, and tables that differ are marked."""

from gateway.documents.compare.documents.sheets import sheet_changes
from gateway.documents.errors import Unreadable
from gateway.documents.pictures import Pictures
from gateway.documents.readers import csv_table


def seeds():
    yield b'Q3\nitem,cost\nrent,"1,0"\n~item,unit,cost\nrent,kg,2\n'
    yield "Товар;Цена\nЧай;1,50\n~sep=;\nТовар;Цена\n".encode("cp1251")


def check(data):
    try:
        old, new = (csv_table.read(half, Pictures()).parts for half in data.partition(b"~")[::2])
    except Unreadable:
        return
    (changes,) = sheet_changes(old, new, only=0, start=0, limit=10_000)
    before, after = (sorted(cell.text for cell in sheet.cells) for sheet in (*old, *new))
    assert changes.change != "same" or before == after
    assert changes.change == "same" or old != new
