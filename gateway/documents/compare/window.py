"""The stretch of a long list that one page shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Window:
    start: int
    stop: int
    total: int
    previous: int
    last: int
    """Where the page before this one starts, and the last page."""
    weight: int

    @property
    def whole(self) -> bool:
        return self.stop - self.start == self.total


def window(weights: Sequence[int], start: int, limit: int, most: int | None = None) -> Window:
    """As many items from `start` as weigh no more than `limit`: at least one, and at most `most`."""

    def fitting(places: range) -> tuple[int, int]:
        count = weight = 0
        for place in places[:most]:
            if count and weight + weights[place] > limit:
                break
            count, weight = count + 1, weight + weights[place]
        return count, weight

    total = len(weights)
    start = max(0, min(start, total - 1))
    count, weight = fitting(range(start, total))
    before, at_end = (fitting(range(end - 1, -1, -1))[0] for end in (start, total))
    return Window(start, start + count, total, start - before, total - at_end, weight)
