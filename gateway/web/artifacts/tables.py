"""CSV and TSV as rows and columns."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?\d[\d.,' ]*[%$€£)]?")
_DECLARED = re.compile(r"sep=([,;|\t])\r?\n")
_CELL_COST = 12
_WIDEST = 200


@dataclass(frozen=True, slots=True)
class Table:
    head: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    cut: bool
    weight: int


def read_table(text: str, *, tabs: bool, limit: int) -> Table | None:
    """None if it doesn't read as a table; it is then shown as text."""
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else "\t" if tabs else max(",;\t|", key=lambda mark: _fit(text[:20_000], mark))
    rows: list[list[str]] = []
    width = letters = 0
    cut = False
    try:
        for row in filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)):
            more = sum(map(len, row))
            if letters + more + (len(rows) + 1) * max(width, len(row)) * _CELL_COST > limit:
                cut = True
                break
            rows.append(row)
            width, letters = max(width, len(row)), letters + more
    except csv.Error:
        return None
    if not rows or width > _WIDEST:
        return None
    head, *body = (row + [""] * (width - len(row)) for row in rows)
    columns = [[cell for row in body if (cell := row[index].strip())] for index in range(width)]
    numeric = [bool(cells) and all(map(_NUMBER.fullmatch, cells)) for cells in columns]
    return Table(head, body, numeric, cut, letters + len(rows) * width * _CELL_COST)


def _fit(sample: str, delimiter: str) -> tuple[float, int]:
    """How evenly a delimiter splits the first rows. csv.Sniffer is misled by decimal commas."""
    rows = islice(filter(None, csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)), 20)
    try:
        widths = [len(row) for row in rows]
    except csv.Error:
        return 0, 0
    if not widths or max(widths) < 2:
        return 0, 0
    return (widths.count(widths[0]) / len(widths) if widths[0] > 1 else 0.01), widths[0]
