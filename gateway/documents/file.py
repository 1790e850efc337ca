"""A stored file of a round, and which of it a page asks for."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from gateway.documents.encoding import decode
from gateway.documents.kinds import text_format
from gateway.documents.layout.place import Tab
from gateway.documents.registry import DRAWING, format_of
from gateway.errors import HitlError

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_SYMBOLS = {"markdown": "file-text", "prose": "file-text", "table": "table", "code": "file"}


@dataclass(frozen=True, slots=True, kw_only=True)
class File:
    path: str
    sha256: str
    size: int
    read: Callable[[], bytes]
    """Raises HitlError if the stored bytes are gone or altered."""
    page_url: str
    raw_url: str

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def id(self) -> str:
        """For a page: its round, its place there, and its bytes."""
        return "-".join(("file", *self.page_url.split("/")[-2:], self.sha256[:16]))

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.path)[1].lower()

    @property
    def is_image(self) -> bool:
        return self.suffix in _IMAGE_SUFFIXES

    @property
    def image_url(self) -> str | None:
        """Where an `<img>` finds it, if it is a picture."""
        return self.raw_url if self.is_image else self.part_url(DRAWING) if self.suffix == ".svg" else None

    @property
    def has_source(self) -> bool:
        """Whether it is shown in another form than it was typed in."""
        return text_format(self.path) in ("markdown", "data", "table", "patch")

    @property
    def symbol(self) -> str:
        if self.image_url or self.suffix.startswith(".pp"):
            return "image"
        if (format_ := format_of(self.path)) and not format_.is_text:
            return "table" if self.suffix.startswith((".xl", ".ods")) else "file-text"
        return _SYMBOLS.get(text_format(self.path), "code")

    def stored(self) -> bytes | None:
        """None if its bytes are gone or altered."""
        try:
            return self.read()
        except HitlError:
            return None

    def text(self) -> str | None:
        """None if it isn't text, or its bytes are lost."""
        content = self.stored()
        return decoded.text if content is not None and (decoded := decode(content)) else None

    def part_url(self, name: str) -> str:
        return f"{self.page_url}/parts/{name}"

    def url(self, tab: Tab = "", sheet: int | None = None, start: int = 0) -> str:
        given = {"view": tab or None, "sheet": sheet, "start": start or None}
        query = urlencode({name: value for name, value in given.items() if value is not None})
        return f"{self.page_url}?{query}" if query else self.page_url


def find_file(files: Sequence[File], address: str, folder: str) -> File | None:
    """The file of a round that a relative address names."""
    paths = (posixpath.normpath(posixpath.join(folder, address)), posixpath.normpath(address))
    return next((file for path in paths for file in files if file.path == path), None)
