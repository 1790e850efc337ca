"""Formatting laid over an edit of the source. A marker is left out only where it is no part of the change."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from gateway.documents.compare.markdown.blocks import Block, marks
from gateway.documents.compare.model import ChangeKind, Piece, Span

_SOFT_BREAK = re.compile(r"\n[ \t]*")
_Look = tuple[bool, str]
"""Of one character: whether it is left out, and its styles."""


def styled(spans: Sequence[Span], old: Block, new: Block) -> tuple[Piece, ...]:
    before, after = iter(_looks(spans, old, "added")), iter(_looks(spans, new, "removed"))
    pieces: list[list[Piece]] = []
    for index, span in enumerate(spans):
        kept = []
        for char in span.text:
            was = next(before) if span.kind != "added" else None
            now = next(after) if span.kind != "removed" else None
            looks = [look for look in (was, now) if look]
            if not all(hidden for hidden, _ in looks):
                kept.append((looks[-1][1].strip(), char))
        runs = [(style, "".join(char for _, char in run)) for style, run in groupby(kept, lambda one: one[0])]
        flows = span.kind == "same" and not new.literal
        pieces.append([Piece(span.kind, _SOFT_BREAK.sub(" ", text) if flows else text, style) for style, text in runs])
        replaces = index and (spans[index - 1].kind, span.kind) == ("removed", "added")
        if replaces and _text(pieces[-2]) == _text(pieces[-1]):
            pieces[-2:] = [[Piece(one.kind, one.text, "")] for one in spans[index - 1 : index + 1]]
    return tuple(piece for some in pieces for piece in some)


def _text(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _looks(spans: Sequence[Span], block: Block, without: ChangeKind) -> list[_Look]:
    own = [(index, span) for index, span in enumerate(spans) if span.kind != without]
    text = "".join(span.text for _, span in own)
    edits = [-1 if span.kind == "same" else index for index, span in own for _ in span.text]
    hidden, styles = [False] * len(text), [""] * len(text)
    for mark in marks(block, text):
        markers = (*mark.opening, *mark.closing)
        touched = {edits[index] for index in markers}
        # Words that come or go together with their markers are shown formatted.
        if touched == {-1} or (mark.inside and len(touched) == 1):
            for index in markers:
                hidden[index] = True
        for index in mark.inside:
            styles[index] += f" {mark.style}"
    return list(zip(hidden, styles, strict=True))
