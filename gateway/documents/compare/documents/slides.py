"""The changes in a deck: by slide, then by word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from gateway.documents.compare.align import Budget
from gateway.documents.compare.documents.passages import Item, Whole, block_changes, features
from gateway.documents.compare.grids import kind_of
from gateway.documents.compare.model import ChangeKind
from gateway.documents.compare.pairing import Side, likeness, paired
from gateway.documents.model.drawn import Slide

_LEAST_ALIKE_TO_HAVE_MOVED = 0.7
_MOST_MOVED = 10_000


class SlideChanges(Struct, frozen=True):
    change: ChangeKind
    old: int | None
    new: int | None
    notes: tuple[str, ...]
    items: tuple[Item, ...]
    old_aspect: float
    new_aspect: float
    """Each is 0 if there is no such slide, or it can't be drawn."""


def slide_changes(old: Sequence[Slide], new: Sequence[Slide]) -> Iterator[SlideChanges]:
    """Only of the slides that changed or moved."""
    budget = Budget(3_000_000)
    before, after = ([features(slide.blocks) for slide in slides] for slides in (old, new))
    sides = Side([one.blocks for one in old], before.__getitem__), Side([one.blocks for one in new], after.__getitem__)
    pairs = paired(*sides, budget)
    gone = [i for i, j in pairs if i is not None and j is None]
    come = [j for i, j in pairs if j is not None and i is None]
    moved: dict[int, int] = {}
    for place in come if len(gone) * len(come) <= _MOST_MOVED else ():
        score, origin = max(((likeness(before[i], after[place]), i) for i in gone), default=(0, 0))
        if score >= _LEAST_ALIKE_TO_HAVE_MOVED:
            moved[place] = origin
            gone.remove(origin)
    for i, j in pairs:
        if j is None:
            if i is not None and i in gone:
                lost = tuple(Whole("removed", block) for block in old[i].blocks)
                yield SlideChanges("removed", i, None, (), lost, old[i].aspect, 0)
            continue
        i = moved.get(j, i)
        notes = [f"It was slide {moved[j] + 1}."] if j in moved else []
        if new[j].hidden != (i is not None and old[i].hidden):
            notes.append("It is now hidden." if new[j].hidden else "It is no longer hidden.")
        items = block_changes(() if i is None else old[i].blocks, new[j].blocks, budget)
        if i is None or items or notes:
            old_aspect = 0 if i is None else old[i].aspect
            yield SlideChanges(kind_of((i, j), True), i, j, tuple(notes), items, old_aspect, new[j].aspect)
