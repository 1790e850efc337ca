"""What a slide takes from its layout and that layout's master."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gateway.documents.readers.office.markup import child, is_true
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.table_styles import list_style
from gateway.documents.readers.office.theme import Theme
from gateway.documents.readers.slides import layout

_ON_THE_MASTER = {"title": "title", "ctrTitle": "title", "dt": "dt", "ftr": "ftr", "sldNum": "sldNum"}
_TEXT_STYLES = {"title": "p:titleStyle", "body": "p:bodyStyle"}


def shown(package: Package, part: str) -> Iterator[str]:
    """Those whose own shapes appear on the slide."""
    above = part
    for template in layout.templates(package, part):
        if not is_true(package.xml(above).get("showMasterSp", "1")):
            return
        yield (above := template)


def theme(package: Package, part: str) -> Theme:
    parts = [part, *layout.templates(package, part)]
    roles = [child(package.xml(name), "p:clrMapOvr", "a:overrideClrMapping") for name in parts]
    roles.append(child(package.xml(parts[-1]), "p:clrMap"))
    return Theme(package.related_xml(parts[-1], "theme"), next((found.attrib for found in roles if found.tag), None))


def placeholders(package: Package, part: str, shape: Element) -> list[Element]:
    """The shapes from which a placeholder takes what it doesn't state, nearest first."""
    own = layout.placeholder(shape)
    found: list[Element] = []
    for root in map(package.xml, layout.templates(package, part) if own.tag else ()):
        others = [(other, theirs) for other in layout.tree(root) if (theirs := layout.placeholder(other)).tag]
        alike = [(other, theirs) for other, theirs in others if _kind(theirs) == _kind(own)]
        if root.tag != "p:sldMaster" and _kind(own) == "body":
            alike = [(other, theirs) for other, theirs in alike if theirs.get("idx") == own.get("idx")]
        found += (other for other, _ in alike[:1])
    return found


def _kind(placeholder: Element) -> str:
    return _ON_THE_MASTER.get(placeholder.get("type", ""), "body")


def list_styles(package: Package, part: str, shape: Element) -> list[Element]:
    """The styles that give a shape's text its bullets, size and colour, nearest first."""
    found = [child(other, "p:txBody", "a:lstStyle") for other in placeholders(package, part, shape)]
    if len(font := child(shape, "p:style", "a:fontRef")):
        found.append(list_style(font))
    own = layout.placeholder(shape)
    if own.tag and _kind(own) in _TEXT_STYLES:
        found += (
            child(package.xml(name), "p:txStyles", _TEXT_STYLES[_kind(own)]) for name in layout.templates(package, part)
        )
    else:
        found.append(child(package.xml(package.main), "p:defaultTextStyle"))
    return found
