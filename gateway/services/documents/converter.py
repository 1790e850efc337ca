"""The conversions that one page needs, and how long it waits for them."""

from __future__ import annotations

import base64
import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, wait

from gateway.documents.child import document_in
from gateway.documents.errors import Unreadable
from gateway.documents.file import File
from gateway.documents.layout.drawing import Drawing
from gateway.documents.model import Document
from gateway.documents.model.blocks import Picture
from gateway.documents.registry import DRAWING, WEB_PAGE, Format, drawn_format_of, format_of
from gateway.services.documents.conversions import Conversions, Files, Source
from gateway.services.documents.preparing import diagram_source

PATIENCE = 8.0
# Pages share their threads with everything else. Past this many waiting, a page says at once that it will refresh.
_waiting = threading.BoundedSemaphore(12)


class Preparing(Exception):
    """The conversion is still running."""


class Converter:
    def __init__(self, conversions: Conversions | None = None, slug: str = "") -> None:
        self._conversions, self._slug = conversions, slug
        self._deadline = time.monotonic() + PATIENCE
        self.pending = 0
        self.failed = 0
        """How often it has had to say each. A page built on either is not worth keeping."""

    def source(self, file: File, format_: Format) -> Source:
        return Source(self._slug, file.sha256, file.size, format_, file.read)

    def start(self, files: Iterable[File]) -> None:
        """So that they are converted side by side, and not one after another as the page reaches them."""
        for file in files:
            if self._conversions and file.size and (format_ := format_of(file.path) or drawn_format_of(file.path)):
                self._conversions.prepare(self.source(file, format_), asked=True)

    def document(self, file: File, format_: Format) -> Document:
        """Raises `Preparing`, `Unreadable`, or `HitlError` if its bytes are lost."""
        return self._document(self.source(file, format_))

    def drawing(self, file: File) -> Drawing | None:
        """Of a web page, an SVG or a Mermaid file."""
        if file.suffix == ".svg":
            return Drawing("image", file.part_url(DRAWING))
        format_ = drawn_format_of(file.path)
        return self._drawing(self.source(file, format_), file.part_url(DRAWING)) if format_ else None

    def diagrams(self, texts: Sequence[str]) -> list[Drawing]:
        """Of fenced blocks. They have no address of their own, so each picture goes into the page."""
        sources = [diagram_source(self._slug, text) for text in texts]
        if self._conversions:
            for source in sources:
                self._conversions.prepare(source, asked=True)
        return [self._drawing(source, "") for source in sources]

    def _drawing(self, source: Source, url: str) -> Drawing:
        try:
            document = self._document(source)
        except Preparing:
            return Drawing("preparing")
        except Unreadable as error:
            return Drawing("none", notes=(str(error),))
        if source.format is WEB_PAGE:
            return Drawing("frame", url, notes=document.notices)
        picture = next(block for part in document.parts for block in part.blocks if isinstance(block, Picture))
        if not url and self._conversions and (svg := self._conversions.store.get(source.slug, source.key, DRAWING)):
            url = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        self.failed += not url
        return Drawing("image", url, picture.width, picture.height) if url else Drawing("none")

    def has_converted(self, files: Iterable[File]) -> bool:
        """Waits for those that need it, for as long as the page may."""
        conversions = self._conversions
        sources = [self.source(file, format_) for file in files if file.size and (format_ := format_of(file.path))]
        return conversions is None or all(self._wait_for(conversions.document(source)) for source in sources)

    def _wait_for(self, future: Future[Files]) -> bool:
        if not future.done() and _waiting.acquire(blocking=False):
            try:
                wait([future], max(0, self._deadline - time.monotonic()))
            finally:
                _waiting.release()
        return future.done()

    def _document(self, source: Source) -> Document:
        if self._conversions is None:
            raise Unreadable("not_installed")
        future = self._conversions.document(source)
        if not self._wait_for(future):
            self.pending += 1
            raise Preparing
        if isinstance(error := future.exception(), Unreadable):
            self.failed += 1
            # A new one, since raising the remembered one again would add to its traceback for as long as it is kept.
            raise Unreadable(error.reason, str(error))
        try:
            return document_in(future.result())
        except Unreadable:
            self._conversions.store.discard(source.slug, source.key)
            self.pending += 1
            raise Preparing from None
