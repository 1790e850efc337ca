"""Any two files read as tables or as nothing, and tables that differ are marked."""

from gateway.documents.compare.grids import compare_tables
from gateway.documents.encoding import decode
from gateway.documents.tables import read_table


def seeds():
    yield b'Q3\nitem,cost\nrent,"1,0"\n~item,unit,cost\nrent,kg,2\n'
    yield "Товар;Цена\nЧай;1,50\n~sep=;\nТовар;Цена\n".encode("cp1251")


def check(data):
    texts = [decode(half) for half in data.partition(b"~")[::2]]
    old, new = (text and read_table(text.text, tabs=False, limit=10**7) for text in texts)
    if old and new:
        rows = [old.head, *old.rows], [new.head, *new.rows]
        assert bool(compare_tables(*rows, new.numeric, limit=10_000)) == (rows[0] != rows[1])
