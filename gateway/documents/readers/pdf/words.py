"""A page's words in reading order, each with its place."""

from __future__ import annotations

import ctypes
import math
import re
import struct
from typing import Any, Literal

import pypdfium2.raw as raw
from msgspec.structs import replace

from gateway.documents.model.drawn import Word
from gateway.documents.readers.pdf.contents import Contents, address
from gateway.documents.readers.pdf.geometry import Frame

# PDFium puts one of these for a hyphen that ends a line, and no line break after it.
_HYPHENS = "\x02\ufffe"
_IDEOGRAPHS = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff60"
_WORD = re.compile(rf"([^\s\0{_HYPHENS}{_IDEOGRAPHS}]+[{_HYPHENS}]?|[^\s\0])([\s\0]*)")
# Word's usual bullets, which it writes as private characters of the Symbol and Wingdings fonts.
_BULLETS = {"\uf0b7": "•", "\uf0a7": "▪", "\uf0d8": "➢", "\uf076": "❖", "\uf0fc": "✓"}
_STARTS_ITEM = (*_BULLETS, *_BULLETS.values())
_NEW_PARAGRAPH = 1.5
"""How many times its own height a line lies from the one before, to start a paragraph."""


def words(contents: Contents, frame: Frame) -> tuple[Word, ...]:
    handle, unseen, repeated = contents.text_page.raw, contents.unseen, contents.repeated
    area = raw.FS_RECTF()
    measure, into, sides = raw.FPDFText_GetLooseCharBox, ctypes.pointer(area), struct.Struct("4f").unpack
    out = []
    for match in _WORD.finditer(_characters(handle)):
        start, end = match.span(1)
        source = address(raw.FPDFText_GetTextObject(handle, start)) if unseen or repeated else None
        if source in repeated:
            continue
        measure(handle, start, into)
        left, top, right, bottom = first = sides(area)
        measure(handle, end - 1, into)
        last = sides(area)
        box = frame.box(
            left if left < last[0] else last[0],
            bottom if bottom < last[3] else last[3],
            right if right > last[2] else last[2],
            top if top > last[1] else last[1],
        )
        text, gap = match.groups()
        after: Literal["", " ", "\n", "\n\n"] = " " if gap else ""
        if "\n" in gap:
            measure(handle, match.end(), into)
            apart = _far_apart(first, sides(area), raw.FPDFText_GetCharAngle(handle, start))
            after = "\n\n" if apart or match.string.startswith(_STARTS_ITEM, match.end()) else "\n"
        if not text.isprintable():
            text, after = _printable(text), "\n" if text[-1] in _HYPHENS else after
        out.append(Word(text, box, after, source in unseen))
    return (*out[:-1], replace(out[-1], after="\n\n")) if out else ()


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
    if text in _BULLETS:
        return _BULLETS[text]
    whole = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return re.sub("[\0-\x1f]", "\ufffd", re.sub(f"[{_HYPHENS}]", "-", whole))


def _far_apart(before: tuple[float, ...], after: tuple[float, ...], angle: float) -> bool:
    """Each is a character's left, top, right and bottom."""
    low, high = (0, 2) if abs(math.sin(angle)) > 0.7 else (3, 1)
    height, next_height = before[high] - before[low], after[high] - after[low]
    other_size = abs(height - next_height) > 0.2 * height
    return abs(before[low] - after[low]) > (0.8 if other_size else _NEW_PARAGRAPH) * min(height, next_height)
