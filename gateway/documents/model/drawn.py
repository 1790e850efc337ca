"""The parts that are drawn: slides and pages."""

from __future__ import annotations

from typing import Literal

from gateway.documents.model.blocks import Block, Box, Kind, Value


class Slide(Kind, frozen=True):
    blocks: tuple[Block, ...]
    """Its title is a paragraph with the role `title`, and its notes are an aside."""
    hidden: bool = False
    aspect: float = 0
    """Width over height, if the reader can draw it."""


class Word(Value, frozen=True):
    text: str
    box: Box
    after: Literal["", " ", "\n", "\n\n"] = " "
    """`\\n` ends a line, and `\\n\\n` a paragraph."""
    hidden: bool = False


class Page(Kind, frozen=True):
    """A page with a fixed layout, which the reader can draw."""

    aspect: float
    """Width over height."""
    words: tuple[Word, ...] = ()
    blocks: tuple[Block, ...] = ()
    """Form values and annotations."""
    scanned: bool = False
    artwork: str = ""
    """A digest of what it shows apart from its words: pictures and drawings. Empty if there are none."""
