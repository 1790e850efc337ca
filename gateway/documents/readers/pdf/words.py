"""A page's words in reading order, each with its place."""

from __future__ import annotations

import ctypes
import re
from typing import Any, Literal

import pypdfium2.raw as raw

from gateway.documents.model import Word
from gateway.documents.readers.pdf.contents import address
from gateway.documents.readers.pdf.geometry import Frame

# PDFium puts one of these for a hyphen that ends a line, and no line break after it.
_HYPHENS = "\x02\ufffe"
_IDEOGRAPHS = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff60"
_WORD = re.compile(rf"([^\s\0{_HYPHENS}{_IDEOGRAPHS}]+[{_HYPHENS}]?|[^\s\0])([\s\0]*)")
_NEW_PARAGRAPH = 1.5
"""How many times its own height a line lies from the one before, to start a paragraph."""


def words(text_page: Any, frame: Frame, unseen: set[int]) -> tuple[Word, ...]:
    handle = text_page.raw
    box_of, area = raw.FPDFText_GetLooseCharBox, raw.FS_RECTF()
    found = []
    places = []
    for match in _WORD.finditer(_characters(handle)):
        start, end = match.span(1)
        box_of(handle, start, area)
        left, bottom, right, top = area.left, area.bottom, area.right, area.top
        height, width = top - bottom, right - left
        box_of(handle, end - 1, area)
        left, bottom = min(left, area.left), min(bottom, area.bottom)
        right, top = max(right, area.right), max(top, area.top)
        hidden = bool(unseen) and address(raw.FPDFText_GetTextObject(handle, start)) in unseen
        found.append((match[1], match[2], frame.box(left, bottom, right, top), hidden))
        places.append((start, left, bottom, width, height))
    out = []
    for at, (text, gap, box, hidden) in enumerate(found):
        after: Literal["", " ", "\n", "\n\n"] = " " if gap else ""
        if at + 1 == len(found):
            after = "\n\n"
        elif text[-1] in _HYPHENS:
            after = "\n"
        elif "\n" in gap:
            after = "\n\n" if _far_apart(handle, places[at], places[at + 1]) else "\n"
        out.append(Word(text if text.isprintable() else _printable(text), box, after, hidden))
    return tuple(out)


def _characters(handle: Any) -> str:
    """One for each of PDFium's indexes."""
    count = max(raw.FPDFText_CountChars(handle), 0)
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = raw.FPDFText_GetText(handle, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * max(written, 0)].decode("utf-16-le", "replace")
    if len(text) == written == count:
        return text
    return "".join(chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(count))


def _printable(text: str) -> str:
    whole = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return re.sub("[\0-\x1f]", "\ufffd", re.sub(f"[{_HYPHENS}]", "-", whole))


_Place = tuple[int, float, float, float, float]


def _far_apart(handle: Any, before: _Place, after: _Place) -> bool:
    index, left, bottom, width, height = before
    _, next_left, next_bottom, next_width, next_height = after
    if round(raw.FPDFText_GetCharAngle(handle, index) / 1.5708) % 2:
        return abs(left - next_left) > _NEW_PARAGRAPH * min(width, next_width)
    other_size = abs(height - next_height) > 0.2 * height
    return abs(bottom - next_bottom) > (0.8 if other_size else _NEW_PARAGRAPH) * min(height, next_height)
