"""What changed between two versions of a file, ready to be shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from gateway.yamldoc.nodes import Node

ChangeKind: TypeAlias = Literal["same", "added", "removed", "changed"]
Style: TypeAlias = Literal["markdown", "words", "keys", "lines"]
Shape: TypeAlias = Literal["text", "heading", "bullet", "number", "quote", "code", "head", "rule", "row"]


@dataclass(frozen=True, slots=True)
class Span:
    kind: ChangeKind
    text: str


@dataclass(frozen=True, slots=True)
class Row:
    """A line or, in prose, a changed passage."""

    kind: ChangeKind
    spans: tuple[Span, ...]
    number: int
    """Its line in the old version if it was removed, otherwise in the new."""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True, slots=True)
class Fold:
    lines: int
    kind: Literal["fold"] = "fold"


@dataclass(frozen=True, slots=True)
class Piece:
    kind: ChangeKind
    text: str
    style: str
    """Any of `strong`, `em`, `code`, `link` and `address`."""


@dataclass(frozen=True, slots=True)
class Part:
    """A block of a document, or a row of a table."""

    kind: ChangeKind
    shape: Shape
    cells: tuple[tuple[Piece, ...], ...]
    depth: int
    aligned: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Grid:
    rows: tuple[Part | Fold, ...]
    kind: Literal["grid"] = "grid"

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in self.rows if isinstance(row, Part))


@dataclass(frozen=True, slots=True)
class KeyChange:
    path: tuple[str, ...]
    before: Node | None
    after: Node | None
    spans: tuple[Span, ...] = ()
    """The edit, where one plain value became another."""

    @property
    def kind(self) -> ChangeKind:
        return "added" if self.before is None else "removed" if self.after is None else "changed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    style: Style
    rows: tuple[Row | Fold, ...] = ()
    """A diff by key has them too, since keys say nothing of layout."""
    keys: tuple[KeyChange, ...] = ()
    document: tuple[Part | Grid | Fold, ...] = ()
    """The same changes, formatted."""
    document_tells_all: bool = False
    """Otherwise the rows have more, such as spacing."""
    notes: tuple[str, ...] = ()
    """Changes that the rows don't show, or that are easy to miss in them."""
    cut: bool = False
    """More changed than fits."""

    @property
    def weight(self) -> int:
        """About how much of a page it takes, in characters."""
        parts = (row for part in self.document for row in (part.rows if isinstance(part, Grid) else (part,)))
        texts = [piece.text for part in parts if isinstance(part, Part) for cell in part.cells for piece in cell]
        return sum(len(text) + 20 for text in (*texts, *(row.text for row in self.rows if isinstance(row, Row))))
