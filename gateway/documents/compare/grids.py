"""Two tables matched by column and then by row, so that an inserted one marks nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gateway.documents.compare.align import Budget
from gateway.documents.compare.model import ChangeKind
from gateway.documents.compare.pairing import Features, Pair, Side, paired

Rows: TypeAlias = Sequence[Sequence[str]]
"""All of one length."""
MOST_CELLS = 1_000_000


@dataclass(frozen=True, slots=True)
class Match:
    rows: list[Pair]
    columns: list[Pair]


def kind_of(pair: Pair, differs: bool = False) -> ChangeKind:
    return "added" if pair[0] is None else "removed" if pair[1] is None else "changed" if differs else "same"


def match_columns(old: Rows, new: Rows, budget: Budget, heads: tuple[int, int] = (0, 0)) -> list[Pair]:
    """By their headings where those tell them apart, and otherwise by what they hold."""

    def side(rows: Rows, head: int) -> Side:
        columns = list(zip(*rows, strict=True))
        named = Counter(column[head] for column in columns)
        keys: list[Hashable] = [one[head] if one[head] and named[one[head]] == 1 else one for one in columns]
        return Side(keys, lambda index: frozenset(columns[index]) - {""})

    return paired(side(old, heads[0]), side(new, heads[1]), budget, in_place=True)


def match_grids(old: Rows, new: Rows, heads: tuple[int, int] = (0, 0)) -> Match:
    budget = Budget(3_000_000)
    columns = match_columns(old, new, budget, heads)
    shared = [(a, b) for a, b in columns if a is not None and b is not None]

    def side(rows: Rows, places: list[int]) -> Side:
        keys = [tuple([row[place] for place in places]) for row in rows]
        return Side(keys, lambda index: _features(keys[index]))

    sides = side(old, [a for a, _ in shared]), side(new, [b for _, b in shared])
    return Match(paired(*sides, budget, in_place=True), columns)


def _features(row: Sequence[str]) -> Features:
    """The first cell with words names the row. It counts for much, since every figure after it may have changed."""
    cells = [(place, text) for place, text in enumerate(row) if text]
    name = next((text for _, text in cells if text[0].isalpha()), "")
    return frozenset((*cells, *((name, count) for count in range(len(cells) // 2 if name else 0))))
