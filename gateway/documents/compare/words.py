"""The words that changed in a passage."""

from __future__ import annotations

import re

from gateway.documents.compare.align import Budget, align, shared_ends
from gateway.documents.compare.model import Span

# Chinese and Japanese have no spaces, so each character is a word. `48,000` and `don't` are one word.
_LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff]"
_WORD = rf"{_LETTER}+(?:[.,'’]{_LETTER}+)*|\S"
_WITH_SPACE = re.compile(rf"(?:{_WORD})\s*|\s+")
_APART = re.compile(rf"{_WORD}|\s+")
_WRAP = re.compile(r"(?<=\S)\n\Z")
_LEAST_SHARED = 0.3
_ISLAND = 4


def word_spans(old: str, new: str, budget: Budget) -> tuple[Span, ...] | None:
    """None if the two share too little to read as an edit, or the budget is spent.

    A space that became a line break counts as the same, or wrapping a paragraph anew would bury its one real change.
    """
    if not budget.spend(2 * (len(old) + len(new))):
        return None
    before, after = _WITH_SPACE.findall(old), _WITH_SPACE.findall(new)
    stretches = align([_WRAP.sub(" ", word) for word in before], [_WRAP.sub(" ", word) for word in after], budget)
    spans: list[Span] = []
    removed = added = ""
    for index, (same, was, now) in enumerate(stretches):
        text = "".join(after[now.start : now.stop])
        # A chance "of" or "a" between two edits would chop one change into several.
        if same and (len(text) > _ISLAND or "\n" in text or index in (0, len(stretches) - 1)):
            spans += [*_edit(removed, added), Span("same", text)]
            removed = added = ""
        else:
            removed += "".join(before[was.start : was.stop])
            added += text
    spans += _edit(removed, added)
    shared = sum(len(span.text) for span in spans if span.kind == "same")
    return tuple(spans) if shared and shared >= _LEAST_SHARED * min(len(old), len(new)) else None


def cell_spans(old: str, new: str, budget: Budget, *, whole: bool = False) -> tuple[Span, ...]:
    """An edit by word where it reads as one and `whole` is not asked for, and otherwise one text for the other."""
    if old == new:
        return (Span("same", new),)
    replaced = (Span("removed", old), Span("added", new))
    return (None if whole else word_spans(old, new, budget)) or tuple(span for span in replaced if span.text)


def _edit(removed: str, added: str) -> list[Span]:
    before, after = _APART.findall(removed), _APART.findall(added)
    head, tail = shared_ends(before, after)
    spans = (
        Span("same", "".join(after[:head])),
        Span("removed", "".join(before[head : len(before) - tail])),
        Span("added", "".join(after[head : len(after) - tail])),
        Span("same", "".join(after[len(after) - tail :])),
    )
    return [span for span in spans if span.text]
