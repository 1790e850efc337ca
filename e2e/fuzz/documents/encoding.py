"""Any bytes are text or not, and two texts of different bytes are never called the same."""

from gateway.documents.compare.texts import compare_bytes
from gateway.documents.encoding import decode
from gateway.documents.hidden_characters import has_hidden, spelled_out, visible


def seeds():
    yield from ("Größe: 5 €\u202e\u200d".encode(codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-32"))
    samples = {"cp1252": "Größe", "cp1250": "Łódź", "cp1251": "Цена", "gbk": "价格", "cp932": "価格", "cp950": "價格"}
    yield from (text.encode(codec) for codec, text in samples.items())
    yield "Price list".encode("utf-16-le")


def check(data):
    if (found := decode(data)) is None:
        return
    diff = compare_bytes(data, found.text.encode(errors="replace"), "lines", limit=10_000)
    assert diff is None or diff.rows or diff.notes or diff.cut or data == found.text.encode(errors="replace")
    assert "<script" not in visible(found.text)
    assert has_hidden(found.text) or spelled_out(found.text) == found.text
