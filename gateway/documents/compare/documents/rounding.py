"""Colours that differ only by the rounding of the program that saved a file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from gateway.documents.model.blocks import Aside, Block, Cell, Paragraph, Run, Table
from gateway.documents.model.colours import alike

_MOST_TRIED = 100_000
_Filled = TypeVar("_Filled", Aside, Cell)


def with_colours_of(new: Sequence[Block], old: Sequence[Block]) -> Sequence[Block]:
    """The old blocks, with each colour that the new ones lack replaced by one of theirs that looks the same."""
    theirs = set(_colours(new))
    lacking = set(_colours(old)) - theirs if any(theirs) else set()
    if len(theirs) * len(lacking) > _MOST_TRIED:
        return old
    same = {colour: other for colour in lacking for other in sorted(theirs) if alike(colour, other)}
    return [_recoloured(block, same) for block in old] if same else old


def _colours(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield from (colour for run in block.runs for colour in (run.colour, run.fill))
        for filled in _filled(block):
            yield filled.fill
            yield from _colours(filled.blocks)


def _filled(block: Block) -> list[Aside | Cell]:
    if isinstance(block, Table):
        return [cell for row in block.rows for cell in row]
    return [block] if isinstance(block, Aside) else []


def _recoloured(block: Block, same: Mapping[str, str]) -> Block:
    def text(run: Run) -> Run:
        return replace(run, colour=same.get(run.colour, run.colour), fill=same.get(run.fill, run.fill))

    def whole(filled: _Filled) -> _Filled:
        blocks = tuple(_recoloured(inner, same) for inner in filled.blocks)
        return replace(filled, blocks=blocks, fill=same.get(filled.fill, filled.fill))

    match block:
        case Paragraph():
            return replace(block, runs=tuple(map(text, block.runs)))
        case Table():
            return replace(block, rows=tuple(tuple(map(whole, row)) for row in block.rows))
        case Aside():
            return whole(block)
    return block
