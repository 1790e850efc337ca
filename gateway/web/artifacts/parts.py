"""What a page loads of a file by itself: its pictures, its pages and slides, and the drawing of a mock-up."""

from __future__ import annotations

import asyncio
import base64
import html
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from urllib.parse import unquote

from fastapi import HTTPException, Response
from starlette.concurrency import run_in_threadpool

from gateway.documents.child import document_in
from gateway.documents.encoding import decode
from gateway.documents.errors import Unreadable
from gateway.documents.file import File
from gateway.documents.kinds import media_type
from gateway.documents.limits import LARGEST_TEXT
from gateway.documents.model.drawn import Page, Slide
from gateway.documents.registry import DRAWING, WEB_PAGE, drawn_format_of, format_of
from gateway.errors import HitlError
from gateway.services.documents.conversions import Conversions, Files, Source
from gateway.services.documents.presenter import find_file
from gateway.web.templating import PAGE_HEADERS

_SVG = "image/svg+xml"
_HEADERS = PAGE_HEADERS | {
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
        "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NOT_DRAWN = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 360 200"><text x="180" y="100" text-anchor="middle" '
    'font-family="sans-serif" font-size="14" fill="#565f70">'
    "This can’t be drawn. Download the file to see it.</text></svg>"
).encode()
_PICTURE = re.compile(rf"[0-9a-f]{{64}}|{DRAWING}")
_PAGE = re.compile(r"page-(0|[1-9]\d{0,5})")
_LINKED = re.compile(r'<style data-file="([^"]*)"></style>|(<img(?: [\w:-]+="[^"]*")*? src=")(?!data:)([^"]*)"')
_MOST_INLINED = 10_000_000


async def part_response(
    conversions: Conversions | None, slug: str, file: File, others: Sequence[File], name: str
) -> Response:
    """It waits for a conversion without holding a thread."""
    format_ = format_of(file.path) or drawn_format_of(file.path)
    try:
        if file.suffix == ".svg" and name == DRAWING and file.size <= LARGEST_TEXT:
            return _picture(await run_in_threadpool(file.read), _SVG)
        if not (conversions and format_ and (_PICTURE.fullmatch(name) or _PAGE.fullmatch(name))):
            raise HTTPException(404)
        content = await _part(conversions, Source(slug, file.sha256, file.size, format_, file.read), name)
    except (HitlError, Unreadable):
        return _picture(_NOT_DRAWN, _SVG)
    if format_ is WEB_PAGE:
        page = await run_in_threadpool(_with_linked_files, content.decode(), file, others)
        return Response(page, headers=_HEADERS, media_type="text/html")
    return _picture(content, _SVG if name == DRAWING else media_type("", content) or "application/octet-stream")


def _picture(content: bytes, kind: str) -> Response:
    # Opened by itself, an SVG would be a page of ours with links in it. An `<img>` ignores this header.
    saved = {"Content-Disposition": "attachment"} if kind == _SVG else {}
    return Response(content, headers=_HEADERS | saved, media_type=kind)


async def _part(conversions: Conversions, source: Source, name: str) -> bytes:
    async def result(start: Callable[[], Future[Files]]) -> Files:
        return await asyncio.wrap_future(await run_in_threadpool(start))

    def stored() -> bytes | None:
        return conversions.store.get(source.slug, source.key, name)

    if content := await run_in_threadpool(stored):
        return content
    files = await result(lambda: conversions.document(source))
    if page := _PAGE.fullmatch(name):
        index = int(page[1])
        parts = (await run_in_threadpool(document_in, files)).parts[index : index + 1]
        if not any(isinstance(part, Page | Slide) and part.aspect for part in parts):
            raise HTTPException(404)
        if name not in (files := await result(lambda: conversions.page(source, index))):
            raise Unreadable("damaged")
    if content := files.get(name) or await run_in_threadpool(stored):
        return content
    raise HTTPException(404)


def _with_linked_files(page: str, file: File, others: Sequence[File]) -> str:
    """A mock-up's style sheets and pictures, where they are files of the same round. It can load nothing itself."""
    left = _MOST_INLINED

    def filled(link: re.Match[str]) -> str:
        nonlocal left
        address = unquote(re.split("[?#]", html.unescape(link[1] or link[3] or ""))[0])
        linked, content = find_file(others, address, file.folder), b""
        if linked and linked.size <= left:
            left -= linked.size + 1000
            content = linked.stored() or b""
        if not link[2]:
            styles = text.text if (text := decode(content)) else ""
            return "<style>{}</style>".format(styles.replace("<", "\\3c "))
        kind = _SVG if linked and linked.suffix == ".svg" else media_type("", content)
        return f'{link[2]}data:{kind or ""};base64,{base64.b64encode(content if kind else b"").decode()}"'

    return _LINKED.sub(filled, page)
