"""Two tables matched by column and then by row, so that an inserted one marks nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from gateway.documents.compare.align import Budget
from gateway.documents.compare.model import ChangeKind, Fold, Span
from gateway.documents.compare.pairing import Features, Pair, Side, paired
from gateway.documents.compare.window import Window, window
from gateway.documents.compare.words import cell_spans

Rows: TypeAlias = Sequence[Sequence[str]]
"""All of one length."""
MOST_CELLS = 1_000_000
_CELL_COST = 30
_PHONE, _DESKTOP = 42, 95
"""About how many characters of a table fit across each."""


@dataclass(frozen=True, slots=True)
class Match:
    rows: list[Pair]
    columns: list[Pair]


@dataclass(frozen=True, slots=True)
class GridCell:
    kind: ChangeKind
    spans: tuple[Span, ...]
    formula: tuple[Span, ...] = ()
    numeric: bool = False

    @property
    def shows_formula(self) -> bool:
        """Whether its formula is shown unasked: it changed, or it has no result."""
        return not self.text or (self.kind == "changed" and any(span.kind != "same" for span in self.formula))

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True, slots=True)
class GridRow:
    kind: ChangeKind
    name: str
    cells: tuple[GridCell, ...]
    head: bool = False
    note: str = ""


@dataclass(frozen=True, slots=True)
class GridColumn:
    kind: ChangeKind
    name: str
    note: str = ""
    spare: bool = False
    """Whether it may be left out, to bring the changed cells into view."""


@dataclass(frozen=True, slots=True)
class GridChanges:
    columns: tuple[GridColumn, ...]
    rows: tuple[GridRow | Fold, ...]
    window: Window
    counts: Counter[ChangeKind]
    """Of all the rows, not only those in the window."""
    fits: Literal["phone", "desktop", "nowhere"]
    """With its spare columns."""

    def is_numeric(self, column: int) -> bool:
        cells = [row.cells[column] for row in self.rows if isinstance(row, GridRow) and not row.head]
        return any(cell.numeric for cell in cells) and all(cell.numeric or not cell.text for cell in cells)

    @property
    def has_formulas(self) -> bool:
        return any(cell.formula for row in self.rows if isinstance(row, GridRow) for cell in row.cells)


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


def laid_out(
    columns: Sequence[GridColumn],
    kinds: Sequence[ChangeKind],
    row: Callable[[int], GridRow],
    *,
    head: int | None,
    start: int,
    limit: int,
) -> GridChanges | None:
    """The changed rows from `start` and their neighbours, under the header. None if nothing changed.

    `kinds` tells how each row changed in the columns that both versions have; `row` is asked only for those shown.
    """
    changed = [index for index, kind in enumerate(kinds) if kind != "same"]
    new_columns = any(column.kind != "same" for column in columns)
    if not (changed or new_columns):
        return None
    most = max(10, limit // (_CELL_COST * max(1, len(columns))))
    # A new column has something to read in every row, but in a long table it would bury the other changes.
    if new_columns and (len(kinds) <= most or not changed):
        changed = list(range(len(kinds)))
    weights = [min(3, place - before) for before, place in zip([-3, *changed], changed, strict=False)]
    shown = window(weights, start, most)
    near = {place + step for place in changed[shown.start : shown.stop] for step in (-1, 0, 1)}
    places = sorted(place for place in near | {-1 if head is None else head} if 0 <= place < len(kinds))
    rows = tuple(_with_folds(places, kinds, row, head))
    built = [one for one in rows if isinstance(one, GridRow)]
    shown = replace(shown, weight=len(built) * len(columns) * _CELL_COST)
    width = sum(_width(built, index) for index in range(len(columns)))
    fits: Literal["phone", "desktop", "nowhere"]
    fits = "phone" if width <= _PHONE else "desktop" if width <= _DESKTOP else "nowhere"
    return GridChanges(
        tuple(columns if fits == "phone" else _spared(columns, built)), rows, shown, Counter(kinds), fits
    )


def _with_folds(
    places: list[int], kinds: Sequence[ChangeKind], row: Callable[[int], GridRow], head: int | None
) -> Iterator[GridRow | Fold]:
    at = 0
    for place in [*places, len(kinds)]:
        # Changed rows outside the window are counted by its own links.
        if place > at and all(kinds[index] == "same" for index in range(at, place)):
            # A row above the header is a title, whose length would widen the first column.
            yield row(at) if place - at == 1 and at > (head or 0) else Fold(place - at)
        if place < len(kinds):
            yield replace(row(place), head=place == head)
        at = place + 1


def _width(rows: Sequence[GridRow], index: int) -> int:
    return 3 + min(22, max((len(row.cells[index].text) for row in rows), default=0))


def _spared(columns: Sequence[GridColumn], rows: Sequence[GridRow]) -> Iterator[GridColumn]:
    """All but the columns that changed, and the first that names the rows."""
    both = [row for row in rows if row.kind in ("same", "changed")]
    edited = {index for row in both for index, cell in enumerate(row.cells) if cell.kind != "same"}
    edited |= {index for index, column in enumerate(columns) if column.kind != "same"}
    body = [row for row in rows if not row.head]
    worded = (n for n in range(len(columns)) if any(row.cells[n].text and not row.cells[n].numeric for row in body))
    label = min(next(worded, 0), *edited) if edited else 0
    for index, column in enumerate(columns):
        yield replace(column, spare=bool(edited) and index not in edited and index != label)


def text_cell(old: str | None, new: str | None, budget: Budget, *, numeric: bool = False) -> GridCell:
    """None stands for a row or a column that one version lacks."""
    if old is None or new is None:
        kind: ChangeKind = "added" if old is None else "removed"
        return GridCell(kind, (Span(kind, text),) if (text := old or new) else (), numeric=numeric)
    return GridCell("same" if old == new else "changed", cell_spans(old, new, budget, whole=numeric), numeric=numeric)


def compare_tables(old: Rows, new: Rows, numeric: Sequence[bool], *, start: int = 0, limit: int) -> GridChanges | None:
    """Two tables of plain text. Each starts with its header, and `numeric` is of the new one's columns."""
    match, budget = match_grids(old, new), Budget()
    shared = [(a, b) for a, b in match.columns if a is not None and b is not None]
    kinds = [
        kind_of((i, j), i is not None and j is not None and any(old[i][a] != new[j][b] for a, b in shared))
        for i, j in match.rows
    ]

    def row(place: int) -> GridRow:
        i, j = match.rows[place]
        cells = (
            text_cell(
                None if i is None or a is None else old[i][a],
                None if j is None or b is None else new[j][b],
                budget,
                numeric=b is not None and numeric[b],
            )
            for a, b in match.columns
        )
        return GridRow(kinds[place], str((i if j is None else j) or ""), tuple(cells))

    head = next((place for place, (_, j) in enumerate(match.rows) if j == 0), None)
    columns = [GridColumn(kind_of(pair), "") for pair in match.columns]
    return laid_out(columns, kinds, row, head=head, start=start, limit=limit)
