"""The flags of a Word document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gateway.documents.flags import Flag
from gateway.documents.readers.office.markup import W, child, local
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.package_flags import package_flags
from gateway.documents.readers.word.styles import Styles, is_on

_TRACKED = frozenset(("w:ins", "w:del", "w:moveFrom", "w:moveTo", "w:cellIns", "w:cellDel", "w:cellMerge"))
_FETCHING_FIELD = re.compile(r"\s*(INCLUDETEXT|INCLUDEPICTURE|LINK|DDE|DDEAUTO|DATABASE|IMPORT)\b", re.IGNORECASE)


def flags(package: Package) -> frozenset[Flag]:
    found = set(package_flags(package))
    main = package.main
    styles = Styles(package.related_xml(main, "styles"))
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
        waiting += ((one, style) for one in element if len(one) and not one.tag.endswith("Pr"))
    return False


def is_hidden_drawing(element: Element) -> bool:
    return element.tag in ("wp:anchor", "wp:inline") and child(element, "wp:docPr").get("hidden") in ("1", "true")


def _has_words(element: Element) -> bool:
    return any(local(one) in ("t", "delText") and (one.text or "").strip() for one in element.iter())
