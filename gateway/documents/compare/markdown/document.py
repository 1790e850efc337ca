"""Diffs that read like the document: block by block, and cell by cell in a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gateway.documents.compare.align import Budget, align
from gateway.documents.compare.markdown.blocks import IN_TABLE, Block, depth
from gateway.documents.compare.markdown.columns import with_the_same_columns
from gateway.documents.compare.markdown.styling import styled
from gateway.documents.compare.model import ChangeKind, Diff, Fold, Grid, Part, Span
from gateway.documents.compare.words import cell_spans, word_spans

_LOOK_AHEAD = 6
_LONGEST_CONTEXT = 600
_CELL_COST = 30
_MOST_CELLS = 20_000
_MARKERS = str.maketrans("", "", "*_`#>+- ")
_Edit = tuple[tuple[Span, ...], ...]


class _Step(NamedTuple):
    kind: ChangeKind
    old: Block
    new: Block
    cells: _Edit


def as_document(diff: Diff, old: Sequence[Block], new: Sequence[Block], *, limit: int) -> Diff:
    """`diff` with its document, or as it is if the blocks tell nothing or don't fit."""
    if sum(len(block.cells) for block in (*old, *new)) > _MOST_CELLS:
        return diff
    budget = Budget()
    old, new = with_the_same_columns(old, new, budget)
    stretches = align([(one.shape, one.cells) for one in old], [(one.shape, one.cells) for one in new], budget)
    steps: list[_Step | Fold] = []
    whole = True
    for index, (same, was, now) in enumerate(stretches):
        before, after = old[was.start : was.stop], new[now.start : now.stop]
        if same:
            steps += _context(after, first=index == 0, last=index == len(stretches) - 1)
            whole &= [(one.gap, one.source) for one in before] == [(one.gap, one.source) for one in after]
        else:
            steps += _changes(before, after, budget)
    shown = [step for step in steps if isinstance(step, _Step)]
    weight = sum(_CELL_COST + sum(len(span.text) for span in cell) for step in shown for cell in step.cells)
    if weight > limit or all(step.kind == "same" for step in shown):
        return diff
    whole &= all(_tells_all(step) for step in shown if step.kind == "changed")
    return replace(diff, document=tuple(_laid_out(steps)), document_tells_all=whole)


def _whole(kind: ChangeKind, block: Block) -> _Step:
    return _Step(kind, block, block, tuple((Span("same", cell),) for cell in block.cells))


def _context(blocks: Sequence[Block], *, first: bool, last: bool) -> Iterator[_Step | Fold]:
    """The blocks beside a change, and the heading and the table's header above the next one."""
    near = [*(() if first else (0,)), *(() if last else (len(blocks) - 1,))]
    keep = {index for index in near if len(blocks[index].source) <= _LONGEST_CONTEXT}
    above = () if last else ("heading", "head") if blocks[-1].shape in IN_TABLE else ("heading",)
    for shape in above:
        keep.update(next(([n] for n in reversed(range(len(blocks))) if blocks[n].shape == shape), []))
    at = 0
    for index in [*sorted(keep), len(blocks)]:
        between = blocks[at:index]
        if len(between) > 2 or sum(len(block.source) for block in between) > _LONGEST_CONTEXT:
            yield Fold(sum(block.source.count("\n") + 1 + len(block.gap) for block in between))
            at = index
        yield from (_whole("same", block) for block in blocks[at : index + 1])
        at = index + 1


def _changes(old: Sequence[Block], new: Sequence[Block], budget: Budget) -> Iterator[_Step]:
    at = 0
    for index, block in enumerate(old):
        # Where blocks were only edited, each is held against the one in its own place.
        spare = max(0, len(new) - at - (len(old) - index))
        places = range(at, min(len(new), at + 1 + min(spare, _LOOK_AHEAD)))
        edits = {n: edit for n in places if (edit := _edit(block, new[n], budget))}
        if not edits:
            yield _whole("removed", block)
            continue
        best = max(edits, key=lambda n: _shared(edits[n]))
        rivals = old[index + 1 : index + 1 + min(_LOOK_AHEAD, max(0, len(old) - index - (len(new) - at)))]
        if any(_shared(_edit(rival, new[best], budget)) > _shared(edits[best]) for rival in rivals):
            yield _whole("removed", block)
            continue
        yield from (_whole("added", one) for one in new[at:best])
        yield _Step("changed", block, new[best], edits[best])
        at = best + 1
    yield from (_whole("added", one) for one in new[at:])


def _shared(edit: _Edit) -> int:
    return sum(len(span.text) for cell in edit for span in cell if span.kind == "same")


def _edit(old: Block, new: Block, budget: Budget) -> _Edit:
    """Empty unless one reads as an edit of the other."""
    if old.shape not in IN_TABLE and new.shape not in IN_TABLE:
        if old.source == new.source:
            return ()
        if old.source.translate(_MARKERS) == new.source.translate(_MARKERS):
            return (cell_spans(old.source, new.source, budget),)
        spans = word_spans(old.source, new.source, budget)
        return (spans,) if spans else ()
    if old.shape != new.shape or len(old.cells) != len(new.cells):
        return ()
    cells = tuple(cell_spans(was, now, budget) for was, now in zip(old.cells, new.cells, strict=True))
    return cells if old.shape != "row" or len(cells) == 1 or _shared(cells) else ()


def _tells_all(step: _Step) -> bool:
    """Whether the marked cells account for the whole difference, with none in the padding or the wrapping."""
    kept = tuple("".join(span.text for span in cell if span.kind != "added") for cell in step.cells)
    return kept == step.old.cells and step.old.gap == step.new.gap and _padding(step.old) == _padding(step.new)


def _padding(block: Block) -> str:
    rest = block.source
    for cell in block.cells:
        rest = rest.replace(cell, "", 1)
    return rest


def _laid_out(steps: Sequence[_Step | Fold]) -> Iterator[Part | Grid | Fold]:
    rows: list[Part | Fold] = []
    for step, before, after in zip(steps, [None, *steps], [*steps[1:], None], strict=False):
        if isinstance(step, Fold):
            part: Part | Fold = step
            inside = bool(rows) and isinstance(after, _Step) and after.new.shape in ("rule", "row")
        else:
            block = step.new
            with_its_head = isinstance(before, _Step) and (before.kind, before.new.shape) == (step.kind, "head")
            if block.shape == "rule" and (step.kind == "same" or (with_its_head and step.kind != "changed")):
                continue
            cells = tuple(styled(cell, step.old, block) for cell in step.cells)
            part, inside = Part(step.kind, block.shape, cells, depth(block), block.aligned), block.shape in IN_TABLE
        if rows and (not inside or (isinstance(part, Part) and part.shape == "head")):
            yield Grid(tuple(rows))
            rows = []
        if inside:
            rows.append(part)
        else:
            yield part
    if rows:
        yield Grid(tuple(rows))
