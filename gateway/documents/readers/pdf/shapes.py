"""A page's pictures and drawings, as shapes that can be compared."""

from __future__ import annotations

import ctypes
import hashlib
from collections.abc import Sequence

import pypdfium2.raw as raw

from gateway.documents.model.colours import hue
from gateway.documents.model.drawn import Shape
from gateway.documents.readers.office.shapes import digest
from gateway.documents.readers.pdf.objects import Painted

_MOST_SHAPES = 200
_THICKEST_RULE = 0.006


def shapes(artwork: Sequence[Painted]) -> tuple[Shape, ...]:
    """Those past the most that are kept count as one drawing."""
    rules: list[Shape] = []
    others: list[Shape] = []
    for painted in artwork:
        left, top, right, bottom = painted.box
        if min(right - left, bottom - top) < _THICKEST_RULE and not painted.is_picture:
            shape = Shape("line", painted.box, "", painted.line or painted.fill, _dashes(painted))
            (others if hue(shape.line) else rules).append(shape)
        elif not _is_paper(painted):
            others.append(_shape(painted))
    return (*others[:_MOST_SHAPES], *_as_one("drawing", others[_MOST_SHAPES:]), *_as_one("rules", rules))


def _is_paper(painted: Painted) -> bool:
    """Whether it is the white box with which many programs start a page."""
    left, top, right, bottom = painted.box
    return painted.fill == "FFFFFF" and not painted.line and (right - left) * (bottom - top) > 0.95


def _shape(painted: Painted) -> Shape:
    if painted.is_picture:
        return Shape("picture", painted.box, look=_picture(painted))
    corners = _corners(painted)
    if len(set(corners)) == 4 and all(x in (0, 1) and y in (0, 1) for x, y in corners):
        return Shape("box", painted.box, painted.fill, painted.line, _dashes(painted))
    form = "line" if len(corners) == 2 else "shape"
    return Shape(form, painted.box, painted.fill, painted.line, digest(corners, _dashes(painted), _facing(painted)))


def _picture(painted: Painted) -> str:
    """Of its pixels once they are unpacked, since saving a file again may pack them differently."""
    size = raw.FPDFImageObj_GetImageDataDecoded(painted.handle, None, 0)
    data = ctypes.create_string_buffer(size)
    raw.FPDFImageObj_GetImageDataDecoded(painted.handle, data, size)
    return digest(hashlib.sha256(data).digest(), _facing(painted))


def _facing(painted: Painted) -> list[int]:
    """Which way it is turned or mirrored."""
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(painted.handle, matrix)
    return [(number > 1e-4) - (number < -1e-4) for number in (matrix.a, matrix.b, matrix.c, matrix.d)]


def _dashes(painted: Painted) -> str:
    return "dashed" if painted.line and raw.FPDFPageObj_GetDashCount(painted.handle) > 0 else ""


def _corners(painted: Painted) -> list[tuple[float, float]]:
    """The points of a path, as shares of its own width and height."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for at in range(raw.FPDFPath_CountSegments(painted.handle)):
        raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(painted.handle, at), x, y)
        points.append((x.value, y.value))
    return list(zip(*map(_as_shares, zip(*points, strict=True)), strict=True))


def _as_shares(numbers: Sequence[float]) -> list[float]:
    least, spread = min(numbers), max(numbers) - min(numbers) or 1
    # The small addition keeps a quarter, which is common, from being rounded either way.
    return [round((number - least) / spread + 0.013, 1) for number in numbers]


def _as_one(form: str, members: Sequence[Shape]) -> list[Shape]:
    if not members:
        return []
    lefts, tops, rights, bottoms = zip(*(member.box for member in members), strict=True)
    left, top = min(lefts), min(tops)
    facts = {
        (
            *(round(side - start, 2) for side, start in zip(member.box, (left, top) * 2, strict=True)),
            member.name,
            member.look,
        )
        for member in members
    }
    return [Shape(form, (left, top, max(rights), max(bottoms)), look=digest(sorted(facts)))]
