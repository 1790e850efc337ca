"""The texts, paths and pictures that a page paints, in order, each with its place and colours."""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from gateway.documents.readers.pdf.geometry import Frame, Rectangle

_DEEPEST = 20
_BANDS = 64


class Painted(NamedTuple):
    handle: Any
    kind: int
    order: int
    box: Rectangle
    outside: bool
    """Whether it lies wholly off the page."""
    fill: str
    line: str
    """Each is empty if it is not painted."""
    opaque: bool
    layer: str
    """Stands for the layer that it may be on. Empty if it is on none."""

    @property
    def is_text(self) -> bool:
        return bool(self.kind == raw.FPDF_PAGEOBJ_TEXT)

    @property
    def is_picture(self) -> bool:
        return bool(self.kind == raw.FPDF_PAGEOBJ_IMAGE)


class Objects:
    def __init__(self, page: Any, frame: Frame, *, has_layers: bool) -> None:
        self._frame, self._has_layers = frame, has_layers
        self._sides = [ctypes.c_float() for _ in range(4)]
        self._channels = [ctypes.c_uint() for _ in range(4)]
        self.found: list[Painted] = []
        for at in range(raw.FPDFPage_CountObjects(page.raw)):
            self._add(raw.FPDFPage_GetObject(page.raw, at), (), "")

    def _add(self, handle: Any, forms: tuple[Any, ...], layer: str) -> None:
        """`forms` holds the matrices of the forms around it, innermost first."""
        kind = raw.FPDFPageObj_GetType(handle)
        layer += _layers(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and len(forms) < _DEEPEST:
            matrix = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, matrix)
            # A form can be put on a layer by an entry that PDFium doesn't show.
            layer += f"form {address(handle)};" * self._has_layers
            for at in range(raw.FPDFFormObj_CountObjects(handle)):
                self._add(raw.FPDFFormObj_GetObject(handle, at), (PdfMatrix.from_raw(matrix), *forms), layer)
            return
        raw.FPDFPageObj_GetBounds(handle, *self._sides)
        bounds = tuple(side.value for side in self._sides)
        for form in forms:
            bounds = form.on_rect(*bounds)
        filled, stroked = _paints(handle, kind)
        fill = self._colour(raw.FPDFPageObj_GetFillColor, handle) if filled else ""
        opaque = bool(fill) and self._channels[3].value == 255
        line = self._colour(raw.FPDFPageObj_GetStrokeColor, handle) if stroked else ""
        place = self._frame.box(*bounds), self._frame.is_outside(*bounds)
        self.found.append(Painted(handle, kind, len(self.found), *place, fill, line, opaque, layer))

    def _colour(self, getter: Any, handle: Any) -> str:
        """A pattern, whose colour PDFium doesn't give, counts as grey."""
        if not getter(handle, *self._channels):
            self._channels[3].value = 128
            return "808080"
        red, green, blue, alpha = (channel.value for channel in self._channels)
        if alpha < 255:
            red, green, blue = (255 - (255 - channel) * alpha // 255 for channel in (red, green, blue))
        return f"{red:02X}{green:02X}{blue:02X}" if alpha else ""


def _paints(handle: Any, kind: int) -> tuple[bool, bool]:
    """Whether it is filled, and whether it is stroked."""
    if kind == raw.FPDF_PAGEOBJ_TEXT:
        mode = raw.FPDFTextObj_GetTextRenderMode(handle)
        # Text that only clips shows what is painted through it.
        return mode not in (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_STROKE), mode % 4 in (1, 2)
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    if kind == raw.FPDF_PAGEOBJ_PATH:
        raw.FPDFPath_GetDrawMode(handle, filled, stroked)
    return bool(filled.value), bool(stroked.value)


def _layers(handle: Any) -> str:
    names = ""
    for at in range(raw.FPDFPageObj_CountMarks(handle)):
        mark = raw.FPDFPageObj_GetMark(handle, at)
        if _mark_bytes(raw.FPDFPageObjMark_GetName, mark) == "OC\0".encode("utf-16-le"):
            names += f"{_mark_bytes(raw.FPDFPageObjMark_GetParamStringValue, mark, b'Name').hex()};"
    return names


def _mark_bytes(function: Any, *arguments: object) -> bytes:
    buffer, size = (ctypes.c_ushort * 128)(), ctypes.c_ulong()
    function(*arguments, buffer, ctypes.sizeof(buffer), size)
    return bytes(buffer)[: size.value]


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


class ByHeight:
    """Finds the objects at a height on the page without going through them all."""

    def __init__(self, objects: Iterable[Painted]) -> None:
        self._bands: defaultdict[int, list[Painted]] = defaultdict(list)
        for painted in objects:
            for band in range(int(painted.box[1] * _BANDS), int(painted.box[3] * _BANDS) + 1):
                self._bands[band].append(painted)

    def __bool__(self) -> bool:
        return bool(self._bands)

    def across(self, box: Rectangle) -> Iterator[Painted]:
        """Those that cross the middle line of a box, from front to back."""
        left, top, right, bottom = box
        middle = (top + bottom) / 2
        for painted in reversed(self._bands.get(int(middle * _BANDS), ())):
            if painted.box[0] < right and painted.box[2] > left and painted.box[1] <= middle <= painted.box[3]:
                yield painted

    def near(self, box: Rectangle) -> list[Painted]:
        """Those that may touch a box, some of them twice."""
        bands = range(int(box[1] * _BANDS), int(box[3] * _BANDS) + 1)
        return [painted for band in bands for painted in self._bands.get(band, ())]
