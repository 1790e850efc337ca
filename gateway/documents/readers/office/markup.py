"""Office XML as a tree whose tags have fixed prefixes, such as `w:p`, whichever prefixes and dialect the file uses."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from gateway.documents.errors import Unreadable

_OPEN_XML, _STRICT = "http://schemas.openxmlformats.org", "http://purl.oclc.org/ooxml"
_MICROSOFT = "http://schemas.microsoft.com/office"
_STANDARD = {
    "w": "wordprocessingml{}/main",
    "x": "spreadsheetml{}/main",
    "p": "presentationml{}/main",
    "a": "drawingml{}/main",
    "c": "drawingml{}/chart",
    "dgm": "drawingml{}/diagram",
    "pic": "drawingml{}/picture",
    "wp": "drawingml{}/wordprocessingDrawing",
    "xdr": "drawingml{}/spreadsheetDrawing",
    "m": "officeDocument{}/math",
    "r": "officeDocument{}/relationships",
}
NAMESPACES = {
    **{prefix: f"{_OPEN_XML}/{path.format('/2006')}" for prefix, path in _STANDARD.items()},
    **{name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "table", "text", "style")},
    "config": "urn:oasis:names:tc:opendocument:xmlns:config:1.0",
    "chart": "urn:oasis:names:tc:opendocument:xmlns:chart:1.0",
    "draw": "urn:oasis:names:tc:opendocument:xmlns:drawing:1.0",
    "svg": "urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0",
    "fo": "urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0",
    "number": "urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xlink": "http://www.w3.org/1999/xlink",
    "mc": f"{_OPEN_XML}/markup-compatibility/2006",
    "cx": f"{_MICROSOFT}/drawing/2014/chartex",
    "wps": f"{_MICROSOFT}/word/2010/wordprocessingShape",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
}
_PREFIXES = {name: prefix for prefix, name in NAMESPACES.items()}
_FROM_STRICT = {f"{_STRICT}/{path.format('')}": NAMESPACES[prefix] for prefix, path in _STANDARD.items()}
W, R, M = (f"{{{NAMESPACES[prefix]}}}" for prefix in ("w", "r", "m"))
"""What the names of attributes start with."""
_INTEGER = re.compile(r"\s*[+-]?[0-9]{1,15}")
_NOTHING = Element("")


def parse(content: bytes) -> Element:
    """A tag from any other namespace has the prefix `?`."""
    root = parse_as_written(content)
    is_strict = root.tag.startswith(f"{{{_STRICT}")
    for element in root.iter():
        element.tag = _short_tag(element.tag)
        if is_strict:
            element.attrib = {_usual_name(name): text for name, text in element.items()}
    return root


def parse_as_written(content: bytes) -> Element:
    """The tree with its own namespaces. Office declares no entities, so a part that does is refused."""
    try:
        _refuse_entities(content)
        return fromstring(content)
    except (ParseError, expat.ExpatError, LookupError, ValueError) as error:
        raise Unreadable("damaged") from error


def _refuse_entities(content: bytes) -> None:
    """Reads as far as the first tag, since entities are declared before it."""

    def refuse(*_: object) -> None:
        raise Unreadable("damaged")

    def stop(*_: object) -> None:
        raise StopIteration

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = refuse, stop
    with suppress(StopIteration):
        parser.Parse(content, True)


@lru_cache(maxsize=4096)
def _short_tag(tag: str) -> str:
    namespace, _, name = _usual_name(tag).rpartition("}")
    return f"{_PREFIXES.get(namespace[1:], '?')}:{name}"


@lru_cache(maxsize=4096)
def _usual_name(name: str) -> str:
    """A name of the Strict dialect, as the usual dialect has it."""
    namespace, _, rest = name.rpartition("}")
    return f"{{{_FROM_STRICT[namespace[1:]]}}}{rest}" if namespace[1:] in _FROM_STRICT else name


def child(element: Element, *path: str) -> Element:
    """The first element down this path, or an empty one without a tag."""
    for tag in path:
        found = element.find(tag)
        if found is None:
            return _NOTHING
        element = found
    return element


def first(element: Element, tag: str) -> Element:
    """The first such element at any depth, or an empty one without a tag."""
    return next(element.iter(tag), _NOTHING)


def local(element: Element) -> str:
    return element.tag.partition(":")[2]


def integer(text: str | None, default: int = 0) -> int:
    found = _INTEGER.match(text or "")
    return int(found[0]) if found else default


def real(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")
