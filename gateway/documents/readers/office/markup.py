"""Office XML as a tree whose tags have fixed prefixes, such as `w:p`, whichever prefixes and dialect the file uses."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, ParseError, fromstring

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
W, R, M = (f"{{{NAMESPACES[prefix]}}}" for prefix in ("w", "r", "m"))
"""What the names of attributes start with."""
_INTEGER = re.compile(r"\s*[+-]?[0-9]{1,15}")
_NOTHING = Element("")


def parse(content: bytes) -> Element:
    """A tag from any other namespace has the prefix `?`."""
    content = as_utf8(content)
    if b"<!ENTITY" in content:
        raise Unreadable("damaged")
    if _STRICT.encode() in content:
        for prefix, path in _STANDARD.items():
            for quote in "\"'":
                strict = f"{quote}{_STRICT}/{path.format('')}{quote}"
                content = content.replace(strict.encode(), f"{quote}{NAMESPACES[prefix]}{quote}".encode())
    try:
        root = fromstring(content)
    except (ParseError, LookupError, ValueError) as error:
        raise Unreadable("damaged") from error
    short: dict[str, str] = {}
    for element in root.iter():
        tag = element.tag
        if tag not in short:
            namespace, _, name = tag.rpartition("}")
            short[tag] = f"{_PREFIXES.get(namespace[1:], '?')}:{name}"
        element.tag = short[tag]
    return root


def as_utf8(content: bytes) -> bytes:
    if b"\0" not in content[:4]:
        return content
    text = content.decode("utf-16-be" if content[0] in (0, 0xFE) else "utf-16-le", "replace")
    return re.sub(r"\A\ufeff?(<\?xml[^>]*>)?", "", text).replace("\0", "").encode()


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
