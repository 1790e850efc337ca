"""Text that stays text in a spreadsheet, and in Markdown."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable

_STARTS = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
# Where a semicolon or a tab separates cells, as in much of Europe, one can also start in the middle of ours.
_FORMULA = re.compile(rf"^(?=[\t\r]|\s*{_STARTS})|(?<=[;\t\r\n])(?=[ \"]*{_STARTS})")
# Also what a renderer would turn into a link or a mention by itself.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#!$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def markdown_text(text: str) -> str:
    """On one line, for a table's cell or a list's item."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^([0-9]*)([-+.)])(?=[ -])", r"\1\\\2", escaped)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """RFC 4180. None is an empty cell, and text that could be taken for a formula gets a leading apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return out.getvalue()
