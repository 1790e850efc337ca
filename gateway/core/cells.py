"""CSV whose cells stay text in a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable

_STARTS = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
# Where a semicolon or a tab separates cells, as in much of Europe, one can also start in the middle of ours.
_FORMULA = re.compile(rf"^(?=[\t\r]|\s*{_STARTS})|(?<=[;\t\r\n])(?=[ \"]*{_STARTS})")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """RFC 4180. None is an empty cell, and text that could be taken for a formula gets a leading apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return out.getvalue()
