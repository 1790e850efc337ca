"""From a PDF's own coordinates to places on the page as it is drawn, after cropping and rotation."""

from __future__ import annotations

from typing import Any

Rectangle = tuple[float, float, float, float]


class Frame:
    def __init__(self, page: Any) -> None:
        self._left, self._bottom, right, top = page.get_bbox()
        self._width, self._height = max(right - self._left, 1), max(top - self._bottom, 1)
        self._rotation = page.get_rotation()

    @property
    def aspect(self) -> float:
        return float(self._height / self._width if self._rotation % 180 else self._width / self._height)

    def box(self, left: float, bottom: float, right: float, top: float) -> Rectangle:
        """Left, top, right and bottom, from 0 to 1. What lies off the page has no width or no height."""
        x0, x1 = (left - self._left) / self._width, (right - self._left) / self._width
        y0, y1 = 1 - (top - self._bottom) / self._height, 1 - (bottom - self._bottom) / self._height
        match self._rotation:
            case 90:
                x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
            case 180:
                x0, y0, x1, y1 = 1 - x1, 1 - y1, 1 - x0, 1 - y0
            case 270:
                x0, y0, x1, y1 = y0, 1 - x1, y1, 1 - x0
        if 0 <= x0 <= x1 <= 1 and 0 <= y0 <= y1 <= 1:
            return x0, y0, x1, y1
        return _within(x0), _within(y0), _within(x1), _within(y1)

    def is_outside(self, left: float, bottom: float, right: float, top: float) -> bool:
        across = right < self._left or left > self._left + self._width
        return bool(across or top < self._bottom or bottom > self._bottom + self._height)


def _within(share: float) -> float:
    return share if 0 < share < 1 else float(share >= 1)
