"""The flags of a PDF."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pypdfium2.raw as raw

from gateway.documents.flags import Flag
from gateway.documents.readers.pdf.annotations import Annotation, annotations_of
from gateway.documents.readers.pdf.contents import Contents
from gateway.documents.readers.pdf.geometry import Frame
from gateway.documents.readers.pdf.opening import opened, pages

# PDFium lists only a file's named scripts, and not those that run when it or a page opens.
_ACTION = re.compile(rb"/S\s*/(?:(JavaScript|Launch)|ImportData)\b")


def flags(content: bytes) -> frozenset[Flag]:
    with opened(content) as pdf:
        found = set(file_flags(pdf, content))
        for page in pages(pdf):
            frame = Frame(page)
            contents = Contents(page, frame)
            text_page = page.get_textpage() if contents.unseen else None
            found.update(page_flags(contents, text_page, annotations_of(pdf, page, frame)))
    return frozenset(found)


def file_flags(pdf: Any, content: bytes) -> Iterator[Flag]:
    if pdf.count_attachments():
        yield "attachments"
    if raw.FPDFDoc_GetJavaScriptActionCount(pdf) > 0:
        yield "macros"
    for found in _ACTION.finditer(content):
        yield "macros" if found[1] else "external_data"


def page_flags(contents: Contents, text_page: Any, over: Iterable[Annotation]) -> Iterator[Flag]:
    if contents.scanned:
        yield "scanned"
    if contents.hides_words(text_page):
        yield "hidden_text"
    for one in over:
        if one.kind == "comment":
            yield "comments"
        elif one.kind == "attachment":
            yield "attachments"
        elif one.hidden and one.text.strip("☐ "):
            yield "hidden_text"
