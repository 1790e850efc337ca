"""What kind of text or picture a file is."""

from __future__ import annotations

import re
from posixpath import splitext
from typing import Literal, TypeAlias

from gateway.documents.registry import DIAGRAM, MARKDOWN_SUFFIXES, WEB_PAGE

TextFormat: TypeAlias = Literal["markdown", "data", "table", "prose", "markup", "patch", "code"]

_SUFFIXES: dict[TextFormat, tuple[str, ...]] = {
    "markdown": MARKDOWN_SUFFIXES,
    "data": (".yaml", ".yml", ".json"),
    "table": (".csv", ".tsv"),
    "prose": (".txt", ".text", ".rst", ".adoc"),
    "markup": (*WEB_PAGE.suffixes, *DIAGRAM.suffixes, ".svg"),
    "patch": (".diff", ".patch"),
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
# Only these are ever shown by the browser itself, and only on the evidence of their bytes.
# The `filetype` library looks at too few: it takes a text that starts with "GIFT" for a picture.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/avif": rb".{4}ftypavi[fs]",
    "application/pdf": rb"%PDF-\d",
}


def text_format(path: str) -> TextFormat:
    return _FORMATS.get(splitext(path)[1].lower(), "code")


def media_type(path: str, content: bytes) -> str | None:
    """The type of a raster image or a PDF. A text file that merely starts like one stays text."""
    if text_format(path) != "code":
        return None
    return next((name for name, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)), None)
