"""The words of a fixed page as running text, with the cells of its tables kept in their columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TypeAlias

from gateway.documents.model.blocks import Run, Style
from gateway.documents.model.drawn import Page, Word

_SHORTEST_WRAPPED = 25
_SLACK, _WIDEST_SPACE = 0.08, 0.03
"""As parts of a page's width."""
_PLAIN: tuple[tuple[Style, ...], str, str] = (), "", ""
_Cell: TypeAlias = list[Word]
_Line: TypeAlias = list[_Cell]
_Piece: TypeAlias = tuple[Word | None, str]
"""Some text, and the word whose look it has."""


def page_runs(page: Page) -> Iterator[Run]:
    """Its text, with lines joined where they broke only for want of room."""
    pieces: list[_Piece] = []
    for has_cells, group in groupby(_lines(page.words), lambda line: len(line) > 1):
        lines = list(group)
        pieces += _table(lines) if has_cells and len(lines) > 1 else _unwrapped(lines)
    if pieces:
        pieces[-1] = pieces[-1][0], pieces[-1][1].rstrip()
    for (styles, colour, fill), alike in groupby(pieces, lambda piece: _look(piece[0])):
        text = "".join(text for _, text in alike)
        words = text.rstrip() if styles or colour or fill else text
        yield from (run for run in (Run(words, styles, colour=colour, fill=fill), Run(text[len(words) :])) if run.text)


def _look(word: Word | None) -> tuple[tuple[Style, ...], str, str]:
    return _PLAIN if word is None else (("hidden",) if word.hidden else word.styles, word.colour, word.fill)


def _lines(words: Sequence[Word]) -> Iterator[_Line]:
    """A wide gap in a line starts a new cell."""
    line: _Line = []
    for word in words:
        if not line or word.box[0] - line[-1][-1].box[2] > _WIDEST_SPACE:
            line.append([])
        line[-1].append(word)
        if "\n" in word.after:
            yield line
            line = []
    if line:
        yield line


def _unwrapped(lines: Sequence[_Line]) -> Iterator[_Piece]:
    ends = [at for at, line in enumerate(lines, 1) if line[-1][-1].after == "\n\n"]
    for start, end in pairwise(sorted({0, *ends, len(lines)})):
        edge = max(line[-1][-1].box[2] for line in lines[start:end])
        for at in range(start, end):
            *words, last = (word for cell in lines[at] for word in cell)
            yield from ((word, word.text + word.after) for word in words)
            wraps = at + 1 < end and _is_full(lines[at], lines[at + 1][0][0], edge)
            yield last, last.text + (" " if wraps else last.after)


def _is_full(line: _Line, following: Word, edge: float) -> bool:
    if len(line) > 1 or sum(len(word.text) for word in line[0]) < _SHORTEST_WRAPPED:
        return False
    return line[0][-1].box[2] + following.box[2] - following.box[0] > edge - _SLACK


def _table(rows: Sequence[_Line]) -> Iterator[_Piece]:
    starts = _columns(rows)
    for number, row in enumerate(rows, 1):
        column = 0
        for at, cell in enumerate(row):
            own = max(column, sum(start <= cell[0].box[0] for start in starts) - 1)
            yield None, " | " * (own - column) or " " * bool(at)
            yield from ((word, word.text + word.after * (word is not cell[-1])) for word in cell)
            column = own
        yield None, " |" * (len(starts) - 1 - column) + ("\n" if number < len(rows) else "\n\n")


def _columns(rows: Sequence[_Line]) -> list[float]:
    """Where each starts. A column is as wide as the cells that overlap in it."""
    cells = sorted((cell[0].box[0], cell[-1].box[2], number) for number, row in enumerate(rows) for cell in row)
    found: list[tuple[float, set[int]]] = []
    edge = -1.0
    for left, right, number in cells:
        if left > edge:
            found.append((left, set()))
        found[-1][1].add(number)
        edge = max(edge, right)
    columns: list[tuple[float, set[int]]] = []
    for start, used in found:
        # A heading that is aligned differently from its cells may not overlap them.
        if columns and {0} in (used, columns[-1][1]) and used.isdisjoint(columns[-1][1]):
            columns[-1][1].update(used)
        else:
            columns.append((start, used))
    return [start for start, _ in columns]
