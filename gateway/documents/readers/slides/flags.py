"""The flags of a deck."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gateway.documents.flags import Flag
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.package_flags import package_flags
from gateway.documents.readers.slides import layout
from gateway.documents.readers.slides.unseen import lost_in_background


def flags(package: Package) -> frozenset[Flag]:
    return frozenset((*package_flags(package), *_of_slides(package)))


def _of_slides(package: Package) -> Iterator[Flag]:
    listed = layout.slides(package)
    # A slide taken off the list by a script is still in the file, with its notes.
    unlisted = [name for name in package.related(package.main, "slide") if name not in listed]
    for part in (*listed, *unlisted):
        root = package.xml(part)
        if layout.is_hidden(root) or part in unlisted:
            yield "hidden_slides"
        if _hides_words(layout.tree(root), layout.size(package)) or lost_in_background(package, part):
            yield "hidden_text"
        if any(layout.comments(package, part)):
            yield "comments"
        notes = layout.tree(package.related_xml(part, "notesSlide"))
        if any(layout.has_words(shape) and not layout.is_furniture(shape) for shape in notes):
            yield "notes"


def _hides_words(group: Element, slide: tuple[int, int] | None) -> bool:
    return any(
        layout.has_words(member)
        if member.tag in layout.SHAPES and layout.is_unseen(member, slide)
        else member.tag.startswith(("p:grpSp", "mc:"))
        and _hides_words(member, None if member.tag == "p:grpSp" else slide)
        for member in group
    )
