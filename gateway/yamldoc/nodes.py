"""A YAML document as source text with line numbers, so that `1.10`, `010` and `no` stay as typed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


@dataclass(slots=True, eq=False)
class Scalar:
    text: str
    line: int
    plain: bool
    """Written without quotes or a block indicator."""

    @property
    def is_null(self) -> bool:
        return self.plain and self.text in _NULLS


@dataclass(slots=True, eq=False)
class Seq:
    items: list[Node]
    line: int


@dataclass(slots=True, eq=False)
class Map:
    entries: dict[str, Node]
    """Keyed by each key's source text, in file order, with aliases and `<<` merges resolved."""
    key_lines: dict[str, int]
    line: int


Node: TypeAlias = Scalar | Seq | Map
