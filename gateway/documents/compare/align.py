"""Aligning two sequences within a budget. When it runs out, the rest reads as replaced: coarser, but still true."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import Match, SequenceMatcher
from typing import NamedTuple

_SMALL = 400


@dataclass(slots=True)
class Budget:
    steps: int = 1_000_000

    def spend(self, steps: int) -> bool:
        if steps > self.steps:
            return False
        self.steps -= steps
        return True


class Stretch(NamedTuple):
    same: bool
    old: range
    new: range


def align(old: Sequence[Hashable], new: Sequence[Hashable], budget: Budget) -> list[Stretch]:
    """Stretches that cover both sequences in order, same and different in turn."""
    stretches: list[Stretch] = []
    i = j = 0
    for a, b, size in _matches(old, new, budget):
        if not size:
            continue
        if (a, b) != (i, j):
            stretches.append(Stretch(False, range(i, a), range(j, b)))
        i, j = a + size, b + size
        if stretches and stretches[-1].same:
            joined = stretches.pop()
            a, b = joined.old.start, joined.new.start
        stretches.append(Stretch(True, range(a, i), range(b, j)))
    if (i, j) != (len(old), len(new)):
        stretches.append(Stretch(False, range(i, len(old)), range(j, len(new))))
    return stretches


def shared_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """How many items the two share at the start and, apart from those, at the end."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    return head, next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)


def _matches(old: Sequence[Hashable], new: Sequence[Hashable], budget: Budget) -> Iterator[tuple[int, int, int]]:
    i = j = 0
    anchors = _anchors(old, new) if len(old) + len(new) > _SMALL else []
    for a, b in [*anchors, (len(old), len(new))]:
        if a > i and b > j:
            head, tail = shared_ends(old[i:a], new[j:b])
            yield i, j, head
            i, j = i + head, j + head
            if i < a - tail and j < b - tail and budget.spend(a - i + b - j):
                for found in _Matcher(old[i : a - tail], new[j : b - tail], budget).get_matching_blocks():
                    yield i + found.a, j + found.b, found.size
            yield a - tail, b - tail, tail
        yield a, b, int(a < len(old))
        i, j = a + 1, b + 1


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest run, in order, of items that each side has once: it cuts a big problem into small ones."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: j for j, item in enumerate(new) if in_new[item] == in_old[item] == 1}
    return longest_rising([(i, places[item]) for i, item in enumerate(old) if item in places])


def longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of pairs whose first halves rise, the most whose second halves rise too."""
    ends: list[int] = []
    before: list[int] = []
    for index, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j, key=lambda end: pairs[end][1])
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    run, index = [], ends[-1] if ends else -1
    while index >= 0:
        run.append(pairs[index])
        index = before[index]
    return run[::-1]


class _Matcher(SequenceMatcher[Hashable]):
    """difflib is cubic at worst, so each of its searches is paid for first."""

    def __init__(self, old: Sequence[Hashable], new: Sequence[Hashable], budget: Budget) -> None:
        super().__init__(None, old, new, autojunk=False)
        counts = Counter(new)
        self._budget = budget
        self._cost_before = [0]
        for item in old:
            self._cost_before.append(self._cost_before[-1] + 3 + counts[item])

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if self._budget.spend(self._cost_before[-1 if ahi is None else ahi] - self._cost_before[alo]):
            return super().find_longest_match(alo, ahi, blo, bhi)
        return Match(alo, blo, 0)
