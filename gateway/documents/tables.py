"""CSV and TSV as rows and columns."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from gateway.documents.compare.window import Window, window
from gateway.documents.layout.sheets import CELL_COST, ROWS_ON_A_PAGE

_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?\d[\d.,' ]*[%$€£)]?")
_DECLARED = re.compile(r"sep=([,;|\t])\r?\n")
_WIDEST = 200
_MOST_ROWS = 1_000_000
_MOST_TITLES = 5


@dataclass(frozen=True, slots=True)
class Table:
    titles: list[str]
    """The lines above the header."""
    head: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    window: Window


def read_table(text: str, *, tabs: bool, limit: int, start: int = 0, most: int = ROWS_ON_A_PAGE) -> Table | None:
    """The rows from `start` that fit in `limit`. None if it doesn't read as a table; it is then shown as text."""
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else "\t" if tabs else max(",;\t|", key=lambda mark: _fit(text[:20_000], mark))
    try:
        top = list(islice(_rows(text, delimiter), 20))
        titles = _titles(top)
        # Only the sizes of the other rows are kept, so a long file takes little memory.
        width, sizes = 0, []
        for row in islice(_rows(text, delimiter), titles, titles + _MOST_ROWS + 2):
            width = max(width, len(row))
            sizes.append(sum(map(len, row)))
    except csv.Error:
        return None
    if not sizes or width > _WIDEST or len(sizes) > _MOST_ROWS + 1:
        return None
    shown = window([size + width * CELL_COST for size in sizes[1:]], start, limit, most)
    rows = islice(_rows(text, delimiter), titles + 1 + shown.start, titles + 1 + shown.stop)
    head, *body = (row + [""] * (width - len(row)) for row in (top[titles], *rows))
    columns = [[cell for row in body[:ROWS_ON_A_PAGE] if (cell := row[index].strip())] for index in range(width)]
    numeric = [bool(cells) and all(map(_NUMBER.fullmatch, cells)) for cells in columns]
    lines = [delimiter.join(row).rstrip(delimiter) for row in top[:titles]]
    return Table([line for line in lines if line], head, body, numeric, shown)


def _rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[list[str]]:
    return filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict))


def _titles(rows: Sequence[list[str]]) -> int:
    """How many rows with only a first cell stand above a wider header. A spreadsheet pads them with empty cells."""
    count = next((index for index, row in enumerate(rows) if any(cell.strip() for cell in row[1:])), 0)
    if not 0 < count <= _MOST_TITLES:
        return 0
    padded = len(rows[0]) > 1
    worded = not all(_NUMBER.fullmatch(cell) for cell in rows[count][1:] if cell)
    return count if worded or (not padded and len(rows) > count + 1) else 0


def _fit(sample: str, delimiter: str) -> tuple[float, bool, int]:
    """How evenly a delimiter splits the first rows. Commas also stand in prices and names, so they lose a tie."""
    try:
        widths = [len(row) for row in islice(_rows(sample, delimiter, strict=False), 20)]
    except csv.Error:
        return 0, False, 0
    if not (split := Counter(width for width in widths if width > 1)):
        return 0, False, 0
    width, count = split.most_common(1)[0]
    return count / len(widths), delimiter in ";\t", width
