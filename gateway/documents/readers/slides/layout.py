"""Where a deck keeps its slides, notes and comments. Reading it and finding its flags both start here."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gateway.documents.errors import Unreadable
from gateway.documents.readers.office.markup import R, child, integer, is_true, local
from gateway.documents.readers.office.package import Package

SHAPES = ("p:sp", "p:grpSp", "p:pic", "p:graphicFrame", "p:cxnSp")
_NOTES_FURNITURE = ("sldNum", "sldImg", "dt", "hdr", "ftr")


def slides(package: Package) -> list[str]:
    listed = child(package.xml(package.main), "p:sldIdLst").findall("p:sldId")
    parts = [package.target(package.main, node.get(f"{R}id")) for node in listed]
    if None in parts or len(set(parts)) < len(parts):
        raise Unreadable("damaged")
    return list(filter(None, parts))


def size(package: Package) -> tuple[int, int]:
    stated = child(package.xml(package.main), "p:sldSz")
    return max(integer(stated.get("cx"), 9_144_000), 1), max(integer(stated.get("cy"), 6_858_000), 1)


def templates(package: Package, part: str) -> list[str]:
    """A slide's layout, then that layout's master."""
    layouts = package.related(part, "slideLayout")[:1]
    return [*layouts, *(master for found in layouts for master in package.related(found, "slideMaster")[:1])]


def is_hidden(slide: Element) -> bool:
    return not is_true(slide.get("show", "1"))


def tree(root: Element) -> Element:
    return child(root, "p:cSld", "p:spTree")


def properties(shape: Element) -> Element:
    return child(shape[0], "p:cNvPr") if len(shape) else shape


def placeholder(shape: Element) -> Element:
    return child(shape[0], "p:nvPr", "p:ph") if len(shape) else Element("")


def is_unseen(shape: Element, slide: tuple[int, int] | None) -> bool:
    """Switched off, or parked beside the slide. `slide` is None inside a group, which has coordinates of its own."""
    if is_true(properties(shape).get("hidden")):
        return True
    frames = (child(shape, "p:spPr", "a:xfrm"), child(shape, "p:grpSpPr", "a:xfrm"), child(shape, "p:xfrm"))
    frame = next((stated for stated in frames if len(stated)), None)
    if slide is None or frame is None or integer(frame.get("rot")):
        return False
    for axis, length in zip("xy", slide, strict=True):
        start, extent = integer(child(frame, "a:off").get(axis)), integer(child(frame, "a:ext").get(f"c{axis}"))
        if start >= length or start + extent < 0:
            return True
    return False


def has_words(element: Element) -> bool:
    return any((node.text or "").strip() for node in element.iter("a:t"))


def is_furniture(notes_shape: Element) -> bool:
    return placeholder(notes_shape).get("type") in _NOTES_FURNITURE


def comments(package: Package, slide: str) -> Iterator[tuple[str, Element]]:
    for part in package.related(slide, "comments"):
        yield from ((part, node) for node in package.xml(part).iter() if local(node) in ("cm", "reply"))
