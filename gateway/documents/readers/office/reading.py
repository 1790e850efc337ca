"""One reading of a package. It tracks which text a reader took, so that what no reader took can't be lost."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from gateway.documents.errors import Unreadable
from gateway.documents.flags import Flag
from gateway.documents.model import Document, Part
from gateway.documents.model.blocks import Block, Flow, Notice, Paragraph, Run
from gateway.documents.pictures import Pictures
from gateway.documents.readers.office.markup import R, local
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.theme import Theme

_OPEN_DOCUMENT_TEXT = ("text:p", "text:h")
_TEXT = frozenset(("w:t", "w:delText", "m:t", "a:t", "x:t", "p:text", "c:v", "cx:v", "cx:pt", "?:t", "?:text"))
_TEXT |= frozenset(_OPEN_DOCUMENT_TEXT)
_STARTS_PASSAGE = frozenset(("w:p", "a:p", "x:si", "x:is", "x:text")) | (
    _TEXT - {"w:t", "w:delText", "m:t", "a:t", "x:t"}
)
_HOLDS_NO_PASSAGES = ("customxml/", "docprops/", "xl/calcchain", "xl/pivotcache/")
_DRAWN = ("a:blip", "v:imagedata", "c:chart", "cx:chart", "dgm:relIds")
_LINK = re.compile(r"(https?://|mailto:|tel:)", re.IGNORECASE)

OTHER_TEXT = "The file also holds the text below, outside its ordinary content."
_OLDER_COPY = "The file holds copies of some objects for older programs, in other words. The copies are not shown."
_BROKEN_PART = "A part of this file is damaged, and any text in that part is not shown."


class Reading:
    def __init__(self, package: Package, pictures: Pictures) -> None:
        self.package = package
        self.pictures = pictures
        self._taken: set[Element] = set()
        self._excuses: dict[Element, str] = {}
        self._notices: dict[str, None] = {}
        self.theme = Theme(package.related_xml(package.main, "theme"))
        """That of the part being read. Each master of a deck has its own."""

    def take(self, element: Element) -> str:
        """The text of an element, which the caller must put into the model."""
        self._taken.add(element)
        return element.text or ""

    def leave_out(self, element: Element, notice: str) -> None:
        """The notice is given if anything in the element is shown nowhere else."""
        self._excuses.update((node, notice) for node in element.iter() if node.tag in _TEXT)

    def notice(self, sentence: str) -> None:
        self._notices[sentence] = None

    def children(self, element: Element) -> Iterator[Element]:
        """Where a file offers several forms of one thing, only the first that has something to show."""
        for node in element:
            if node.tag != "mc:AlternateContent":
                yield node
            elif len(node):
                chosen = next(filter(_has_content, node), node[0])
                for other in node:
                    if other is not chosen:
                        self.leave_out(other, _OLDER_COPY)
                yield from self.children(chosen)

    def link(self, part: str, element: Element) -> str:
        found = self.package.relations(part).get(element.get(f"{R}id", ""))
        return safe_link(found.target) if found and found.external else ""

    def document(self, parts: Iterable[Part], flags: frozenset[Flag]) -> Document:
        whole = list(parts)
        if unread := self._unread():
            rest: tuple[Block, ...] = (Notice(OTHER_TEXT), *map(plain, unread))
            match whole:
                case [Flow(blocks)]:
                    whole = [Flow((*blocks, *rest))]
                case _:
                    whole.append(Flow(rest))
        return Document(tuple(whole), flags, tuple(self._notices))

    def _unread(self) -> list[str]:
        shown: set[str] = set()
        left: list[tuple[str, str | None]] = []
        for root in self._trees():
            for passage in _passages(root):
                missed = [text_element for text_element in passage if text_element not in self._taken]
                if missed:
                    left.append((_text(missed), self._excuses.get(missed[0])))
                else:
                    shown.add("".join(_text(passage).split()))
        unread = []
        for text, excuse in left:
            if text.strip() and "".join(text.split()) not in shown:
                if excuse:
                    self.notice(excuse)
                else:
                    unread.append(text)
        return list(dict.fromkeys(unread))

    def _trees(self) -> Iterator[Element]:
        package = self.package
        for name in package.names:
            try:
                if package.is_parsed(name) or (name.endswith(".xml") and not name.startswith(_HOLDS_NO_PASSAGES)):
                    yield package.xml(name)
            except Unreadable as error:
                too_big = "A part of this file is too big to read, and any text in that part is not shown."
                self.notice(too_big if error.reason == "too_big" else _BROKEN_PART)


def _passages(root: Element) -> Iterator[list[Element]]:
    passage: list[Element] = []
    for element in root.iter():
        if element.tag in _STARTS_PASSAGE and passage:
            yield passage
            passage = []
        if element.tag in _TEXT:
            passage.append(element)
    if passage:
        yield passage


def _text(elements: list[Element]) -> str:
    return "".join("".join(element.itertext()) for element in elements)


def _has_content(element: Element) -> bool:
    return any(node.tag in _DRAWN or (local(node) in ("t", "delText") and node.text) for node in element.iter())


def safe_link(address: str) -> str:
    return address if _LINK.match(address) else ""


def plain(text: str) -> Paragraph:
    return Paragraph((Run(text),))


def lines(text: str) -> tuple[Block, ...]:
    return tuple(plain(line) for line in text.splitlines() if line.strip())


def joined(runs: Iterable[Run]) -> tuple[Run, ...]:
    """Editors split a word into runs at will, so neighbours that look alike become one."""
    alike = groupby((run for run in runs if run.text), lambda run: (run.styles, run.link, run.by, run.colour, run.fill))
    return tuple(Run("".join(run.text for run in group), *look) for look, group in alike)
