"""Which rows and columns of a changed sheet one page shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, get_args

from msgspec import structs

from gateway.documents.compare.align import Budget
from gateway.documents.compare.documents.sheet_results import FoldedRows, GridCell, GridChanges, GridColumn, GridRow
from gateway.documents.compare.model import ChangeKind, Span
from gateway.documents.compare.window import Window, window
from gateway.documents.compare.words import cell_spans

_CELL_COST = 30
_PHONE, _DESKTOP = 42, 95
"""About how many characters of a table fit across each."""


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
    shown = Window(
        shown.start, shown.stop, shown.total, shown.previous, shown.last, len(built) * len(columns) * _CELL_COST
    )
    counts = {kind: kinds.count(kind) for kind in get_args(ChangeKind)}
    width = sum(_width(built, index) for index in range(len(columns)))
    fits: Literal["phone", "desktop", "nowhere"]
    fits = "phone" if width <= _PHONE else "desktop" if width <= _DESKTOP else "nowhere"
    return GridChanges(tuple(columns if fits == "phone" else _spared(columns, built)), rows, shown, counts, fits)


def _with_folds(
    places: list[int], kinds: Sequence[ChangeKind], row: Callable[[int], GridRow], head: int | None
) -> Iterator[GridRow | FoldedRows]:
    at = 0
    for place in [*places, len(kinds)]:
        # Changed rows outside the window are counted by its own links.
        if place > at and all(kinds[index] == "same" for index in range(at, place)):
            # A row above the header is a title, whose length would widen the first column.
            yield row(at) if place - at == 1 and at > (head or 0) else FoldedRows(place - at)
        if place < len(kinds):
            yield structs.replace(row(place), head=place == head)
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
        yield structs.replace(column, spare=bool(edited) and index not in edited and index != label)


def text_cell(old: str | None, new: str | None, budget: Budget, *, numeric: bool = False) -> GridCell:
    """None stands for a row or a column that one version lacks."""
    if old is None or new is None:
        kind: ChangeKind = "added" if old is None else "removed"
        return GridCell(kind, (Span(kind, text),) if (text := old or new) else (), numeric=numeric)
    return GridCell("same" if old == new else "changed", cell_spans(old, new, budget, whole=numeric), numeric=numeric)
