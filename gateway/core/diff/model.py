"""What changed between two versions of a file, ready to be shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from gateway.core.yamldoc.nodes import Node

Kind: TypeAlias = Literal["same", "added", "removed", "changed"]
Style: TypeAlias = Literal["words", "keys", "lines"]


@dataclass(frozen=True, slots=True)
class Span:
    kind: Kind
    text: str


@dataclass(frozen=True, slots=True)
class Row:
    """A line or, in prose, a changed passage."""

    kind: Kind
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
class KeyChange:
    path: tuple[str, ...]
    before: Node | None
    after: Node | None
    spans: tuple[Span, ...] = ()
    """The edit, where one plain value became another."""

    @property
    def kind(self) -> Kind:
        return "added" if self.before is None else "removed" if self.after is None else "changed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    style: Style
    rows: tuple[Row | Fold, ...] = ()
    """A diff by key has them too, since keys say nothing of layout."""
    keys: tuple[KeyChange, ...] = ()
    notes: tuple[str, ...] = ()
    """Changes that the rows don't show, or that are easy to miss in them."""
    cut: bool = False
    """More changed than fits."""
