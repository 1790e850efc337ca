"""An Office equation on one line, such as `x=(-b±√(b^2-4ac))/(2a)`."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from gateway.documents.readers.office.markup import M, child, local
from gateway.documents.readers.office.reading import Reading

_ONE_TERM = re.compile(r"[\d.]+|.|\([^()]*\)|")
_BEFORE = {"m:sub": "_", "m:sup": "^", "m:lim": "_", "m:den": "/", "m:num": ""}


def equation(reading: Reading, element: Element) -> str:
    def inside(parent: Element, between: str = "") -> str:
        return between.join(equation(reading, node) for node in parent if not node.tag.endswith("Pr"))

    def setting(name: str, default: str) -> str:
        return child(element, f"{element.tag}Pr", name).get(f"{M}val", default)

    if local(element) in ("t", "delText"):
        return reading.take(element)
    match element.tag:
        case tag if tag in _BEFORE:
            return _BEFORE[tag] + _term(text) if (text := inside(element)) else ""
        case "m:d":
            return setting("m:begChr", "(") + inside(element, setting("m:sepChr", "|")) + setting("m:endChr", ")")
        case "m:rad":
            degree = inside(child(element, "m:deg"))
            return f"√{f'[{degree}]' if degree else ''}{_term(inside(child(element, 'm:e')))}"
        case "m:nary":
            limits = "".join(equation(reading, child(element, tag)) for tag in ("m:sub", "m:sup"))
            return f"{setting('m:chr', '∫')}{limits} {inside(child(element, 'm:e'))}"
        case "m:func":
            return inside(element, " ")
        case "m:acc":
            return inside(element) + setting("m:chr", "\u0302")
        case "m:bar":
            return _term(inside(element)) + "\u0305"
        case "m:m":
            return f"[{inside(element, '; ')}]"
        case "m:mr":
            return inside(element, ", ")
        case "m:eqArr" | "m:oMathPara":
            return inside(element, "\n")
        case "w:del":
            return f"[deleted: {inside(element)}]"
    return inside(element)


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
