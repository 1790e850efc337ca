"""What a page is made of: which of its text can't be seen, whether it is a scan, and what else it draws."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import pypdfium2.raw as raw

from gateway.documents.readers.pdf.geometry import Frame
from gateway.documents.readers.pdf.objects import Objects, Painted, address
from gateway.documents.readers.pdf.opening import pages, string
from gateway.documents.readers.pdf.visibility import Ink, in_doubt

MOST_TESTED = 100
"""Pages of one file that are drawn to see whether their text leaves ink."""
_SCAN_COVERS = 0.5


class WholeFile:
    """What the reading of one page needs to know of the others."""

    def __init__(self, pdf: Any, *, has_layers: bool) -> None:
        self._pdf, self.has_layers = pdf, has_layers
        self.pages_in_doubt = 0

    @cached_property
    def _text(self) -> str:
        return "".join("".join(page.get_textpage().get_text_bounded().split()) for page in pages(self._pdf))

    def shows(self, text: str) -> bool:
        """Whether it is inside the edges of some page. What crosses to the next page is often on both, in full."""
        return "".join(text.split()) in self._text


class Contents:
    def __init__(self, page: Any, whole: WholeFile) -> None:
        self._page, self._whole = page, whole
        self.frame = Frame(page)
        self._objects = Objects(page, self.frame, has_layers=whole.has_layers).found
        self.texts = {address(painted.handle): painted for painted in self._objects if painted.is_text}
        self.unseen: set[int] = set()
        """The addresses of text objects that are not painted, or lie off the page."""
        self.repeated: set[int] = set()
        """The addresses of those that lie off this page but can be read on another."""
        has_seen_text = False
        for key, painted in self.texts.items():
            if not painted.outside and (painted.fill or painted.line):
                has_seen_text = True
            elif text := string(raw.FPDFTextObj_GetText, painted.handle, self.text_page).strip():
                (self.repeated if painted.outside and whole.shows(text) else self.unseen).add(key)
        pictures = (painted.box for painted in self._objects if painted.is_picture)
        pictured = sum((right - left) * (bottom - top) for left, top, right, bottom in pictures)
        self.scanned = not has_seen_text and pictured >= _SCAN_COVERS

    @cached_property
    def text_page(self) -> Any:
        return self._page.get_textpage()

    @cached_property
    def ink(self) -> Ink:
        doubted = in_doubt(self._objects)
        self._whole.pages_in_doubt += bool(doubted)
        return Ink(self._page, doubted if self._whole.pages_in_doubt <= MOST_TESTED else [])

    @cached_property
    def artwork(self) -> list[Painted]:
        """The pictures and drawings that can be seen."""
        drawn = (painted for painted in self._objects if not painted.is_text and not painted.outside)
        return [painted for painted in drawn if not self.ink.is_missing(painted, painted.box)]
