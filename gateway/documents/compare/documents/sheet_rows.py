"""Which row of a new sheet is which of the old, even if rows were moved or sorted."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import eq
from typing import NamedTuple, TypeAlias

from gateway.documents.compare.align import Budget, align, longest_rising
from gateway.documents.compare.pairing import Features, Pair, Side, likeness, paired

Row: TypeAlias = tuple[str, ...]
"""The texts in the columns that both versions have."""
_Found: TypeAlias = dict[int, int]
"""Each old row's place in the new sheet."""
_SAMPLE, _MOST_TRIED = 200, 250_000


class RowMatch(NamedTuple):
    pairs: list[Pair]
    """Every row of both, in the order of the new sheet."""
    moved: frozenset[int]
    """The new places of the fewest rows whose moving explains the new order."""


def match_rows(old: Sequence[Row], new: Sequence[Row], naming: Sequence[int]) -> RowMatch:
    """Pairs the rows that are alike, then those with the same name, then the rest by likeness where they stand."""
    budget = Budget(3_000_000)
    alike = (zip(was, now, strict=True) for same, was, now in align(old, new, budget) if same)
    found = {i: j for stretch in alike for i, j in stretch}
    in_order = len(found)
    found |= _identical(old, new, *_left_over(old, new, found))
    is_reordered = len(found) > in_order
    found |= _by_name(old, new, *_left_over(old, new, found), naming)
    if is_reordered:
        found |= _nearly_identical(old, new, *_left_over(old, new, found))
    stayed = longest_rising(sorted(found.items()))
    moved = sorted(set(found.items()) - set(stayed), key=lambda pair: pair[1])
    pairs = _with_moved(_around(stayed, old, new, found, budget), moved)
    return RowMatch(list(pairs), frozenset(j for _, j in moved))


def _left_over(old: Sequence[Row], new: Sequence[Row], found: _Found) -> tuple[list[int], list[int]]:
    taken = set(found.values())
    return [i for i in range(len(old)) if i not in found], [j for j in range(len(new)) if j not in taken]


def _identical(old: Sequence[Row], new: Sequence[Row], gone: list[int], come: list[int]) -> _Found:
    places: defaultdict[Row, deque[int]] = defaultdict(deque)
    for j in come:
        places[new[j]].append(j)
    return {i: places[old[i]].popleft() for i in gone if any(old[i]) and places.get(old[i])}


def _by_name(old: Sequence[Row], new: Sequence[Row], gone: list[int], come: list[int], naming: Sequence[int]) -> _Found:
    """By all the naming columns or by one, whichever agrees best. A running number is a poor name after a sort."""
    if not (gone and come and naming):
        return {}

    def by(columns: Sequence[int]) -> _Found:
        was, now = _unique_names(old, gone, columns), _unique_names(new, come, columns)
        shared = ((name, i, now[name]) for name, i in was.items() if name in now)
        return {i: j for name, i, j in shared if _has_words(name) or likeness(_features(old[i]), _features(new[j]))}

    def agreement(found: _Found) -> float:
        sample = [sum(map(eq, old[i], new[j])) for i, j in islice(found.items(), 0, None, len(found) // _SAMPLE + 1)]
        return len(found) * sum(sample) / max(1, len(sample))

    return max(map(by, dict.fromkeys((tuple(naming), *zip(naming)))), key=agreement)


def _unique_names(rows: Sequence[Row], places: list[int], columns: Sequence[int]) -> dict[Row, int]:
    """Of these rows, those whose name no other row of the sheet has."""
    names = list(zip(*([row[column] for row in rows] for column in columns), strict=True))
    counts = Counter(names)
    return {names[place]: place for place in places if counts[names[place]] == 1 and any(names[place])}


def _has_words(name: Row) -> bool:
    return any(text[:1].isalpha() for text in name)


def _nearly_identical(old: Sequence[Row], new: Sequence[Row], gone: list[int], come: list[int]) -> _Found:
    """Rows that differ in one cell of several, which may be the cell that names them."""
    found: _Found = {}
    if not gone or len(gone) * len(come) * len(old[0]) > _MOST_TRIED:
        return found
    free = dict.fromkeys(come)
    for i in gone:
        near = [j for j in free if sum(map(eq, old[i], new[j])) == len(old[i]) - 1]
        if len(near) == 1 and sum(map(bool, old[i])) > 2:
            found[i] = near[0]
            del free[near[0]]
    return found


def _around(
    stayed: list[tuple[int, int]], old: Sequence[Row], new: Sequence[Row], found: _Found, budget: Budget
) -> Iterator[Pair]:
    """The rows that stayed, and between them the rows that have no partner yet."""
    taken = set(found.values())
    after_old = after_new = 0
    for i, j in [*stayed, (len(old), len(new))]:
        if i > after_old or j > after_new:
            gone = [place for place in range(after_old, i) if place not in found]
            come = [place for place in range(after_new, j) if place not in taken]
            for a, b in paired(_side(old, gone), _side(new, come), budget, in_place=True):
                yield None if a is None else gone[a], None if b is None else come[b]
        if i < len(old):
            yield i, j
        after_old, after_new = i + 1, j + 1


def _side(rows: Sequence[Row], places: list[int]) -> Side:
    return Side([rows[place] for place in places], lambda index: _features(rows[places[index]]))


def _features(row: Row) -> Features:
    """The first cell with words names the row. It counts for much, since every figure after it may have changed."""
    cells = [(place, text) for place, text in enumerate(row) if text]
    name = next((text for _, text in cells if text[0].isalpha()), "")
    return frozenset((*cells, *((name, count) for count in range(len(cells) // 2 if name else 0))))


def _with_moved(pairs: Iterator[Pair], moved: list[tuple[int, int]]) -> Iterator[Pair]:
    waiting = deque(moved)
    for i, j in pairs:
        while waiting and j is not None and waiting[0][1] < j:
            yield waiting.popleft()
        yield i, j
    yield from waiting
