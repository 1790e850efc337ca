"""What a page is made of: which of its text can't be seen, whether it is a scan, and what else it draws."""

from __future__ import annotations

import ctypes
import hashlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pypdfium2.raw as raw

from gateway.documents.readers.pdf.geometry import Frame
from gateway.documents.readers.pdf.opening import pages, string

_DEEPEST = 20
_SCAN_COVERS = 0.5


class OnSomePage:
    """The text inside the edges of a file's pages. What crosses from one page to the next is often on both, in full."""

    def __init__(self, pdf: Any) -> None:
        self._pdf = pdf

    @cached_property
    def _text(self) -> str:
        return "".join("".join(page.get_textpage().get_text_bounded().split()) for page in pages(self._pdf))

    def __contains__(self, text: str) -> bool:
        return "".join(text.split()) in self._text


class Contents:
    def __init__(self, page: Any, frame: Frame, elsewhere: OnSomePage) -> None:
        self.unseen: set[int] = set()
        """The addresses of text objects that are not painted, or lie off the page."""
        self.repeated: set[int] = set()
        """The addresses of those that lie off this page but can be read on another."""
        self._page, self._elsewhere = page, elsewhere
        self.artwork: list[Any] = []
        self._frame = frame
        self._sides = [ctypes.c_float() for _ in range(4)]
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._has_seen_text = False
        self._pictured = 0.0
        handle = page.raw
        for at in range(raw.FPDFPage_CountObjects(handle)):
            self._add(raw.FPDFPage_GetObject(handle, at))

    @property
    def scanned(self) -> bool:
        return not self._has_seen_text and self._pictured >= _SCAN_COVERS

    @cached_property
    def text_page(self) -> Any:
        return self._page.get_textpage()

    def _add(self, outer: Any) -> None:
        raw.FPDFPageObj_GetBounds(outer, *self._sides)
        left, bottom, right, top = (side.value for side in self._sides)
        outside = self._frame.is_outside(left, bottom, right, top)
        has_picture = False
        for kind, one in _leaves(outer, 0):
            if kind != raw.FPDF_PAGEOBJ_TEXT:
                self.artwork.append(one)
                has_picture |= kind == raw.FPDF_PAGEOBJ_IMAGE
            elif outside or self._is_unpainted(one):
                if text := string(raw.FPDFTextObj_GetText, one, self.text_page).strip():
                    (self.repeated if outside and text in self._elsewhere else self.unseen).add(address(one))
            else:
                self._has_seen_text = True
        if has_picture:
            x0, y0, x1, y1 = self._frame.box(left, bottom, right, top)
            self._pictured += (x1 - x0) * (y1 - y0)

    def _is_unpainted(self, text: Any) -> bool:
        mode = raw.FPDFTextObj_GetTextRenderMode(text)
        if mode == raw.FPDF_TEXTRENDERMODE_FILL and raw.FPDFPageObj_GetFillColor(text, *self._colour):
            return self._colour[3].value == 0
        return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def digest(self) -> str:
        """Of the pictures and drawings, without their places, which shift whenever words before them change."""
        found = hashlib.sha256()
        x, y = ctypes.c_float(), ctypes.c_float()
        for one in self.artwork:
            raw.FPDFPageObj_GetBounds(one, *self._sides)
            left, bottom, right, top = (side.value for side in self._sides)
            facts = [round(right - left, 0), round(top - bottom, 0)]
            for colour_of in (raw.FPDFPageObj_GetFillColor, raw.FPDFPageObj_GetStrokeColor):
                if colour_of(one, *self._colour):
                    facts += (channel.value for channel in self._colour)
            if size := raw.FPDFImageObj_GetImageDataRaw(one, None, 0):
                data = ctypes.create_string_buffer(size)
                raw.FPDFImageObj_GetImageDataRaw(one, data, size)
                found.update(data)
            start = None
            for at in range(raw.FPDFPath_CountSegments(one)):
                raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(one, at), x, y)
                start = start or (x.value, y.value)
                facts += (round(x.value - start[0], 1), round(y.value - start[1], 1))
            found.update(repr(facts).encode())
        return found.hexdigest() if self.artwork else ""


def _leaves(one: Any, depth: int) -> Iterator[tuple[int, Any]]:
    kind = raw.FPDFPageObj_GetType(one)
    if kind != raw.FPDF_PAGEOBJ_FORM or depth > _DEEPEST:
        yield kind, one
    else:
        for at in range(raw.FPDFFormObj_CountObjects(one)):
            yield from _leaves(raw.FPDFFormObj_GetObject(one, at), depth + 1)


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0
