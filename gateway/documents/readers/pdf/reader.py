"""Reads a PDF's words, form values and annotations. Its pages are drawn later, when someone looks at them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from gateway.documents.model import Document
from gateway.documents.model.blocks import Aside, Paragraph, Run
from gateway.documents.model.drawn import Page, Shape
from gateway.documents.pictures import Pictures
from gateway.documents.readers.pdf.annotations import Annotation, annotations_of
from gateway.documents.readers.pdf.contents import MOST_TESTED, Contents
from gateway.documents.readers.pdf.flags import file_flags, page_flags, whole_file
from gateway.documents.readers.pdf.marks import Marks
from gateway.documents.readers.pdf.opening import opened, pages
from gateway.documents.readers.pdf.shapes import shapes
from gateway.documents.readers.pdf.words import words

_UNTESTED = (
    f"Text that may be covered, or on a layer that is switched off, was checked on the first {MOST_TESTED} pages that "
    "have any. After those, the text of a page may hold words that its picture doesn’t show."
)


def read(content: bytes, pictures: Pictures) -> Document:
    with opened(content) as pdf:
        flags = set(file_flags(pdf, content))
        parts, whole = [], whole_file(pdf, content)
        for page in pages(pdf):
            contents = Contents(page, whole)
            marks, over = Marks(contents), list(annotations_of(pdf, page, contents.frame))
            found = words(contents, marks)
            flags.update(page_flags(contents, found, over))
            drawn = shapes([painted for painted in contents.artwork if painted.order not in marks.used])
            drawn += tuple(Shape("annotation", mark.box, look=mark.label) for mark in over if mark.kind == "comment")
            parts.append(Page(contents.frame.aspect, found, tuple(map(_aside, over)), contents.scanned, drawn))
        untested = [_UNTESTED] * (whole.pages_in_doubt > MOST_TESTED)
        return Document(tuple(parts), frozenset(flags), (*_notices(pdf), *untested))


def _aside(annotation: Annotation) -> Aside:
    lines = (line for line in annotation.text.splitlines() if line.strip())
    blocks = tuple(Paragraph((Run(line, ("hidden",) if annotation.hidden else ()),)) for line in lines)
    return Aside("field" if annotation.kind == "field" else "annotation", blocks, annotation.label, annotation.box)


def _notices(pdf: Any) -> Iterator[str]:
    if count := pdf.count_attachments():
        names = ", ".join(pdf.get_attachment(at).get_name() for at in range(min(count, 20)))
        yield f"The attached files are not shown: {names}{' and others' if count > 20 else ''}."
    if pdf.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        yield "This is an XFA form, which only Adobe’s programs show in full. Some of its content may be missing here."
