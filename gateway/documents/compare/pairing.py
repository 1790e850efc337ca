"""Which item of a new version is which of the old: paragraphs, rows, columns, sheets, slides or pages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from gateway.documents.compare.align import Budget, align, longest_rising

Pair: TypeAlias = tuple[int | None, int | None]
"""Places in the old and the new. An item that only one of them has is paired with None."""
Features: TypeAlias = frozenset[Hashable]
_LEAST_SHARED = 0.3
_MOST_TRIED = 10_000
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


class Side(NamedTuple):
    keys: Sequence[Hashable]
    """Items with equal keys are the same item."""
    features: Callable[[int], Features]
    """Of the rest, those that share the most of these are."""


def words_of(text: str) -> Features:
    return frozenset(_WORD.findall(text.lower()))


def likeness(old: Features, new: Features) -> float:
    """From 0, for too little in common to be an edit, to 1."""
    shared = len(old & new)
    return 2 * shared / (len(old) + len(new)) if shared and shared >= _LEAST_SHARED * min(len(old), len(new)) else 0


def paired(old: Side, new: Side, budget: Budget, *, in_place: bool = False) -> list[Pair]:
    """Every item of both, once and in order. With `in_place`, as many unlike items in the same place are pairs too."""
    pairs: list[Pair] = []
    for same, was, now in align(old.keys, new.keys, budget):
        if same:
            pairs += zip(was, now, strict=True)
            continue
        alike: list[tuple[int, int]] = []
        if was and now:
            alike = _alike({i: old.features(i) for i in was}, {j: new.features(j) for j in now}, was, now, budget)
        for gone, come, pair in _between(alike, was, now):
            if in_place and len(gone) == len(come):
                pairs += zip(gone, come, strict=True)
            else:
                pairs += [*((i, None) for i in gone), *((None, j) for j in come)]
            pairs += pair
    return pairs


def _between(
    pairs: list[tuple[int, int]], was: range, now: range
) -> Iterator[tuple[range, range, list[tuple[int, int]]]]:
    """Each gap, with the pair that ends it if there is one."""
    i, j = was.start, now.start
    for a, b in pairs:
        yield range(i, a), range(j, b), [(a, b)]
        i, j = a + 1, b + 1
    yield range(i, was.stop), range(j, now.stop), []


def _alike(
    old: dict[int, Features], new: dict[int, Features], was: range, now: range, budget: Budget
) -> list[tuple[int, int]]:
    anchors = _anchors(old, new) if len(was) * len(now) > _MOST_TRIED else []
    found = []
    for gone, come, anchor in _between(anchors, was, now):
        cost = sum(len(old[i]) // 8 + 1 for i in gone) * len(come)
        if len(gone) * len(come) <= _MOST_TRIED and budget.spend(cost):
            found += _best(old, new, gone, come)
        else:
            found += [(i, j) for i, j in zip(gone, come, strict=False) if likeness(old[i], new[j])]
        found += anchor
    return found


def _anchors(old: dict[int, Features], new: dict[int, Features]) -> list[tuple[int, int]]:
    """Items that share what no other item has, such as a name. They cut a big problem into small ones."""
    in_old, in_new = (Counter(feature for features in side.values() for feature in features) for side in (old, new))
    places = {
        feature: j for j, features in new.items() for feature in features if in_old[feature] == in_new[feature] == 1
    }
    pairs = []
    for i, features in old.items():
        if candidates := {places[feature] for feature in features if feature in places}:
            score, j = max((likeness(features, new[j]), j) for j in candidates)
            pairs += [(i, j)] * (score > 0)
    return longest_rising(pairs)


def _best(old: dict[int, Features], new: dict[int, Features], was: range, now: range) -> list[tuple[int, int]]:
    """The pairs, in order, with the most likeness between them."""
    total = [[0.0] * (len(now) + 1) for _ in range(len(was) + 1)]
    for a in reversed(range(len(was))):
        for b in reversed(range(len(now))):
            score = likeness(old[was[a]], new[now[b]])
            total[a][b] = max(total[a + 1][b], total[a][b + 1], score and score + total[a + 1][b + 1])
    pairs, a, b = [], 0, 0
    while a < len(was) and b < len(now):
        score = likeness(old[was[a]], new[now[b]])
        if score and total[a][b] == score + total[a + 1][b + 1]:
            pairs.append((was[a], now[b]))
            a, b = a + 1, b + 1
        elif total[a][b] == total[a + 1][b]:
            a += 1
        else:
            b += 1
    return pairs
