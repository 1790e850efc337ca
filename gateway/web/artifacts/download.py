"""How a browser may be given a file's bytes."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import BinaryIO
from urllib.parse import quote

from fastapi.responses import Response, StreamingResponse

from gateway.documents.hidden_characters import spelled_out
from gateway.documents.kinds import media_type
from gateway.web.templating import PAGE_HEADERS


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
