"""What the child process does. Each job is given bytes and options, and answers with files by name."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, cast

from gateway.documents import limits
from gateway.documents.errors import Unreadable

# A job imports what it needs when it runs, so that none waits for the code of the others.
if TYPE_CHECKING:
    from gateway.documents.compare.texts import Style
    from gateway.documents.registry import FlagReader, PageDrawer, Reader

DOCUMENT = "document"
OUTLINE = "outline"
RESULT = "result"


def page_name(index: int) -> str:
    return f"page-{index}"


def excerpt_name(sheet: int | None, start: int, limit: int) -> str:
    return f"excerpt-{'all' if sheet is None else sheet}-{start}-{limit}"


def read(content: bytes, *, reader: str, limit: int) -> Mapping[str, bytes]:
    """The document, its pictures and its first excerpt. The outline comes last, and vouches for the rest."""
    from msgspec import msgpack

    from gateway.documents.layout.excerpt import Excerpt, Outline, excerpt_of, outline_of
    from gateway.documents.layout.place import Place
    from gateway.documents.pictures import Pictures

    pictures = Pictures()
    document = cast("Reader", import_module(reader)).read(content, pictures)
    if len(encoded := msgpack.encode(document)) > limits.MODEL_BYTES:
        raise Unreadable("too_big")
    return {
        **pictures.files,
        DOCUMENT: encoded,
        excerpt_name(None, 0, limit): _checked(excerpt_of(document, Place(), limit), Excerpt),
        OUTLINE: _checked(outline_of(document), Outline),
    }


def flags(content: bytes, *, reader: str) -> Mapping[str, bytes]:
    module = import_module(reader)
    if hasattr(module, "flags"):
        return dict.fromkeys(cast("FlagReader", module).flags(content), b"")
    from gateway.documents.pictures import Pictures

    return dict.fromkeys(cast("Reader", module).read(content, Pictures()).flags, b"")


def draw(content: bytes, *, reader: str, index: int) -> Mapping[str, bytes]:
    drawn = cast("PageDrawer", import_module(reader)).draw(content, index)
    return {page_name(number): picture for number, picture in drawn.items()}


def lay_out(document: bytes, *, sheet: int | None, start: int, limit: int) -> Mapping[str, bytes]:
    from gateway.documents.layout.excerpt import Excerpt, excerpt_of
    from gateway.documents.layout.place import Place
    from gateway.documents.model import decode_document

    return {RESULT: _checked(excerpt_of(decode_document(document), Place("", sheet, start), limit), Excerpt)}


def compare_documents(old: bytes, new: bytes, *, sheet: int | None, start: int, limit: int) -> Mapping[str, bytes]:
    from gateway.documents.compare.versions import DocumentChanges, document_changes
    from gateway.documents.layout.place import Place
    from gateway.documents.model import decode_document

    changes = document_changes(decode_document(old), decode_document(new), Place("", sheet, start), limit)
    return {RESULT: _checked(changes, DocumentChanges)}


def compare_texts(old: bytes, new: bytes, *, style: Style, limit: int) -> Mapping[str, bytes]:
    from gateway.documents.compare.diff import Diff
    from gateway.documents.compare.texts import compare_bytes

    if (diff := compare_bytes(old, new, style, limit=limit)) is None:
        raise Unreadable("damaged")
    return {RESULT: _checked(diff, Diff)}


def _checked(result: object, kind: type) -> bytes:
    """The result as bytes that the server can afford to hold, and is sure to be able to read."""
    from msgspec import msgpack

    if len(encoded := msgpack.encode(result)) > limits.RESULT_BYTES:
        raise Unreadable("too_big")
    msgpack.decode(encoded, type=kind)
    return encoded
