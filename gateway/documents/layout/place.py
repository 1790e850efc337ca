"""Which part of a file a page asks for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

Tab: TypeAlias = Literal["", "source", "changes", "lines", "screen"]


@dataclass(frozen=True, slots=True)
class Place:
    tab: Tab = ""
    sheet: int | None = None
    start: int = 0
    """The first row, block, slide or page to show."""
