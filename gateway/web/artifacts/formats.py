"""What kind of file some bytes are, and how a browser may be given them."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from posixpath import splitext
from typing import BinaryIO, Literal, TypeAlias
from urllib.parse import quote

from fastapi.responses import Response, StreamingResponse

from gateway.documents.hidden_characters import spelled_out
from gateway.documents.registry import DIAGRAM, MARKDOWN_SUFFIXES, WEB_PAGE
from gateway.web.templating import PAGE_HEADERS

LARGEST_TEXT = 20_000_000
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


def file_response(path: str, content: BinaryIO, *, download: bool = False) -> Response:
    """Images and PDFs open in the browser. Everything else is saved, so HTML and SVG never run on our origin."""
    kind = media_type(path, content.read(16))
    name = spelled_out(PurePosixPath(path).name)
    plain_name = re.sub(r"[^A-Za-z0-9._ -]", "_", name)
    disposition = "inline" if kind and not download else "attachment"
    # A sandbox would also stop the browser's own PDF viewer.
    confine = "object-src 'self'" if kind == "application/pdf" else "sandbox"
    headers = PAGE_HEADERS | {
        "Content-Disposition": f"{disposition}; filename=\"{plain_name}\"; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Security-Policy": f"default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; {confine}",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Content-Length": str(content.seek(0, io.SEEK_END)),
    }
    return StreamingResponse(_chunks(content), headers=headers, media_type=kind or "application/octet-stream")


def _chunks(content: BinaryIO) -> Iterator[bytes]:
    with content:
        content.seek(0)
        while chunk := content.read(2**18):
            yield chunk
