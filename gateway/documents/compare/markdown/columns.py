"""A table that gained or lost a column, padded so that its rows can still be compared cell by cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gateway.documents.compare.align import Budget
from gateway.documents.compare.grids import match_columns
from gateway.documents.compare.markdown.blocks import Block
from gateway.documents.compare.pairing import Pair, Side, paired


def with_the_same_columns(
    old: Sequence[Block], new: Sequence[Block], budget: Budget
) -> tuple[list[Block], list[Block]]:
    before, after = list(old), list(new)
    old_tables, new_tables = _tables(old), _tables(new)
    for i, j in paired(_side(old, old_tables), _side(new, new_tables), budget):
        if i is None or j is None:
            continue
        was, now = old_tables[i], new_tables[j]
        columns = match_columns(_texts(old, was), _texts(new, now), budget)
        if all(None not in pair for pair in columns):
            continue
        for blocks, places, side in ((before, was, 0), (after, now, 1)):
            for place in places:
                blocks[place] = _padded(blocks[place], columns, side)
        # The row of dashes changes with the columns, and says nothing more.
        before[was[1]] = replace(before[was[1]], cells=after[now[1]].cells)
    return before, after


def _tables(blocks: Sequence[Block]) -> list[range]:
    """Those whose rows are all as wide as their header."""
    tables = []
    for start in (index for index, block in enumerate(blocks) if block.shape == "head"):
        end = next((n for n in range(start + 2, len(blocks)) if blocks[n].shape != "row"), len(blocks))
        if len({len(block.cells) for block in blocks[start:end]}) == 1:
            tables.append(range(start, end))
    return tables


def _texts(blocks: Sequence[Block], table: range) -> list[tuple[str, ...]]:
    return [blocks[place].cells for place in table if blocks[place].shape != "rule"]


def _side(blocks: Sequence[Block], tables: Sequence[range]) -> Side:
    keys = [blocks[table.start].cells for table in tables]
    return Side(keys, lambda index: frozenset(cell for row in _texts(blocks, tables[index]) for cell in row))


def _padded(block: Block, columns: Sequence[Pair], side: int) -> Block:
    def spread(values: Sequence[str]) -> tuple[str, ...]:
        return tuple("" if (place := pair[side]) is None else values[place] for pair in columns)

    return replace(block, cells=spread(block.cells), aligned=spread(block.aligned))
