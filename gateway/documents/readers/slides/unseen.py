"""Text that has the colour of its slide, such as white on white."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from gateway.documents.readers.office.markup import child
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.slides import layout

_FILLED = ("a:solidFill", "a:gradFill", "a:pattFill", "a:blipFill", "a:grpFill")


def lost_in_background(package: Package, part: str) -> list[Element]:
    """The shapes whose words are all in the slide's own colour, on a slide where nothing else could be behind them."""
    names = [part, *layout.templates(package, part)]
    roots = [package.xml(name) for name in names]
    same = _background(roots, package.related_xml(names[-1], "theme"))
    found = [shape for shape in layout.tree(roots[0]).iter("p:sp") if _is_all_in(shape, same)]
    return [] if found and any(map(_is_painted, (inner for root in roots for inner in root.iter()))) else found


def _background(roots: list[Element], theme: Element) -> set[str]:
    """The ways to name the colour of a plain background. None for any other."""
    stated = next((found[0] for root in roots if len(found := child(root, "p:cSld", "p:bg"))), None)
    if stated is None:
        return {"FFFFFF"}
    is_plain = stated.tag == "p:bgRef" and stated.get("idx") == "1001"
    name = _name(stated if is_plain else child(stated, "a:solidFill"))
    slot = child(roots[-1], "p:clrMap").get(name.lower(), name.lower())
    in_theme = _name(child(theme, "a:themeElements", "a:clrScheme", f"a:{slot}")) if slot.isalnum() else ""
    is_overridden = any(child(root, "p:clrMapOvr", "a:overrideClrMapping").tag for root in roots)
    return {name, "" if is_overridden else in_theme} - {""}


def _name(holder: Element) -> str:
    """Of the colour inside an element, as it is written. Empty if it is made lighter or darker."""
    return holder[0].get("lastClr", holder[0].get("val", "")).upper() if len(holder) and not len(holder[0]) else ""


def _is_all_in(shape: Element, colours: set[str]) -> bool:
    runs = [run for run in shape.iter("a:r") if layout.has_words(run)]
    return bool(runs) and all(
        _name(child(run, "a:rPr", "a:solidFill")) in colours and len(child(run, "a:rPr", "a:highlight")) == 0
        for run in runs
    )


def _is_painted(element: Element) -> bool:
    if element.tag == "p:spPr":
        return any(inner.tag in _FILLED for inner in element)
    return element.tag in ("p:pic", "p:graphicFrame") or (element.tag == "a:fillRef" and element.get("idx") != "0")
