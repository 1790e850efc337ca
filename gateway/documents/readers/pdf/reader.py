"""Reads a PDF's words, form values and annotations. Its pages are drawn later, when someone looks at them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from gateway.documents.model import Document
from gateway.documents.model.blocks import Aside, Paragraph, Run
from gateway.documents.model.drawn import Page
from gateway.documents.pictures import Pictures
from gateway.documents.readers.pdf.annotations import Annotation, annotations_of
from gateway.documents.readers.pdf.contents import Contents, OnSomePage
from gateway.documents.readers.pdf.flags import file_flags, page_flags
from gateway.documents.readers.pdf.geometry import Frame
from gateway.documents.readers.pdf.opening import opened, pages
from gateway.documents.readers.pdf.words import words


def read(content: bytes, pictures: Pictures) -> Document:
    with opened(content) as pdf:
        flags = set(file_flags(pdf, content))
        parts, elsewhere = [], OnSomePage(pdf)
        for page in pages(pdf):
            frame = Frame(page)
            contents, over = Contents(page, frame, elsewhere), list(annotations_of(pdf, page, frame))
            flags.update(page_flags(contents, over))
            found = words(contents, frame)
            parts.append(Page(frame.aspect, found, tuple(map(_aside, over)), contents.scanned, contents.digest()))
        return Document(tuple(parts), frozenset(flags), tuple(_notices(pdf)))


def _aside(one: Annotation) -> Aside:
    lines = (line for line in one.text.splitlines() if line.strip())
    blocks = tuple(Paragraph((Run(line, ("hidden",) if one.hidden else ()),)) for line in lines)
    return Aside("field" if one.kind == "field" else "annotation", blocks, one.label, one.box)


def _notices(pdf: Any) -> Iterator[str]:
    if count := pdf.count_attachments():
        names = ", ".join(pdf.get_attachment(at).get_name() for at in range(min(count, 20)))
        yield f"The attached files are not shown: {names}{' and others' if count > 20 else ''}."
    if pdf.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        yield "This is an XFA form, which only Adobe’s programs show in full. Some of its content may be missing here."
