"""The columns of two tables, matched so that an inserted one marks nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeAlias

from gateway.documents.compare.align import Budget
from gateway.documents.compare.model import ChangeKind
from gateway.documents.compare.pairing import Pair, Side, paired

Rows: TypeAlias = Sequence[Sequence[str]]
"""All of one length."""
MOST_CELLS = 1_000_000


def kind_of(pair: Pair, differs: bool = False) -> ChangeKind:
    return "added" if pair[0] is None else "removed" if pair[1] is None else "changed" if differs else "same"


def match_columns(old: Rows, new: Rows, budget: Budget, heads: tuple[int, int] = (0, 0)) -> list[Pair]:
    """By their headings where those tell them apart, and otherwise by what they hold."""

    def side(rows: Rows, head: int) -> Side:
        columns = list(zip(*rows, strict=True))
        named = Counter(column[head] for column in columns)
        keys: list[Hashable] = [
            column[head] if column[head] and named[column[head]] == 1 else column for column in columns
        ]
        return Side(keys, lambda index: frozenset(columns[index]) - {""})

    return paired(side(old, heads[0]), side(new, heads[1]), budget, in_place=True)
