"""The flags of a Word document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gateway.documents.flags import Flag
from gateway.documents.readers.office.markup import W, child, is_true, local
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.package_flags import package_flags
from gateway.documents.readers.word.styles import Settings, Styles, is_on, value

_TRACKED = frozenset(("w:ins", "w:del", "w:moveFrom", "w:moveTo", "w:cellIns", "w:cellDel", "w:cellMerge"))
_SHADED_BY = ("w:pPr", "w:tcPr", "w:tblPr", "w:tblPrEx")
_FETCHING_FIELD = re.compile(r"\s*(INCLUDETEXT|INCLUDEPICTURE|LINK|DDE|DDEAUTO|DATABASE|IMPORT)\b", re.IGNORECASE)


def flags(package: Package) -> frozenset[Flag]:
    found = set(package_flags(package))
    main = package.main
    styles = Styles(package.related_xml(main, "styles"))
    if white_on_white(package, styles):
        found.add("hidden_text")
    for part in (main, *package.related(main, "header", "footer", "footnotes", "endnotes", "comments")):
        root = package.xml(part)
        tags = {element.tag for element in root.iter()}
        if tags & _TRACKED or changes_formatting(tags):
            found.add("tracked_changes")
        if "w:comment" in tags:
            found.add("comments")
        if any(map(_FETCHING_FIELD.match, _field_codes(root))):
            found.add("external_data")
        if _hides_text(root, styles):
            found.add("hidden_text")
    return frozenset(found)


def changes_formatting(tags: set[str]) -> bool:
    return any(tag.startswith("w:") and tag.endswith(("PrChange", "PrExChange", "GridChange")) for tag in tags)


def _field_codes(root: Element) -> Iterator[str]:
    code: list[str] = []
    for element in root.iter():
        if element.tag == "w:instrText":
            code.append(element.text or "")
        elif element.tag == "w:fldChar":
            yield "".join(code)
            code = []
        elif element.tag == "w:fldSimple":
            yield element.get(f"{W}instr", "")


def _hides_text(root: Element, styles: Styles) -> bool:
    waiting = [(root, "")]
    while waiting:
        element, style = waiting.pop()
        if element.tag == "w:p":
            style = styles.of(element)
        elif element.tag == "w:r" and is_on(styles.run(style, child(element, "w:rPr")), "w:vanish"):
            if _has_words(element):
                return True
        elif is_hidden_drawing(element) and _has_words(element):
            return True
        waiting += ((node, style) for node in element if len(node) and not node.tag.endswith("Pr"))
    return False


def white_on_white(package: Package, styles: Styles) -> set[Element]:
    """The runs of the body whose words are white, with nothing behind them that could make them seen."""
    body = package.xml(package.main)
    parts = (body, *map(package.xml, package.related(package.main, "header", "footer")))
    found = set()
    waiting = [(body, "")]
    while waiting:
        element, style = waiting.pop()
        if element.tag == "w:p":
            style = styles.of(element)
        if element.tag != "w:r":
            waiting += ((inner, style) for inner in element if not _may_be_shaded(inner, styles))
        elif _is_white(styles.run(style, child(element, "w:rPr"))) and (element.findtext("w:t") or "").strip():
            found.add(element)
    return set() if found and any(_lies_behind(element) for root in parts for element in root.iter()) else found


def _is_white(run: Settings) -> bool:
    return run.get("w:color", "").upper() == "FFFFFF" and "w:shd" not in run and not is_on(run, "w:highlight")


def _may_be_shaded(element: Element, styles: Styles) -> bool:
    if element.tag == "w:tbl" and value(element, "w:tblPr", "w:tblStyle") not in ("", "TableGrid", "TableNormal"):
        return True
    if element.tag == "w:p" and "w:shd" in styles.settings(styles.of(element), "w:pPr"):
        return True
    return any(child(properties, "w:shd").tag for properties in element[:2] if properties.tag in _SHADED_BY)


def _lies_behind(element: Element) -> bool:
    is_old_shape = element.tag.startswith("v:") and "z-index:-" in element.get("style", "")
    return is_old_shape or element.tag == "w:background" or is_true(element.get("behindDoc"))


def is_hidden_drawing(element: Element) -> bool:
    return element.tag in ("wp:anchor", "wp:inline") and child(element, "wp:docPr").get("hidden") in ("1", "true")


def _has_words(element: Element) -> bool:
    return any(local(node) in ("t", "delText") and (node.text or "").strip() for node in element.iter())
