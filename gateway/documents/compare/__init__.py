"""What changed between two versions of a text. A diff may be coarse or cut short, and says so; it hides nothing."""

from __future__ import annotations

from dataclasses import replace

from gateway.documents.compare.by_key import key_changes
from gateway.documents.compare.lines import lines_of, text_diff
from gateway.documents.compare.markdown.blocks import read_blocks
from gateway.documents.compare.markdown.document import as_document
from gateway.documents.compare.model import Diff, Fold, KeyChange, Row, Span, Style
from gateway.documents.compare.tree import Tree, read_tree

__all__ = [
    "Diff",
    "Fold",
    "KeyChange",
    "Row",
    "Span",
    "Style",
    "Tree",
    "compare",
    "read_tree",
]

_MOST_LINES = 200_000
_LONGEST_FORMATTED = 400_000


def compare(old: str, new: str, style: Style, *, limit: int = 100_000) -> Diff:
    """In `style` where that tells the whole change, otherwise by line, in about `limit` characters."""
    if max(text.count("\n") + text.count("\r") for text in (old, new)) > _MOST_LINES:
        return Diff(style="lines", cut=old != new)
    diff = text_diff(old, new, prose=style in ("words", "markdown"), limit=limit)
    if style == "markdown" and len(old) + len(new) <= _LONGEST_FORMATTED:
        return as_document(diff, read_blocks(lines_of(old)), read_blocks(lines_of(new)), limit=limit)
    if style == "keys" and (keys := key_changes(old, new, limit=limit)):
        return replace(diff, style="keys", keys=keys)
    return diff
