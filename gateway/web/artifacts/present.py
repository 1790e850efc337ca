"""Stored bytes as something to read, and the changes between two versions, within a page's budget."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gateway.core.diff import LONGEST_FORMATTED, Diff, Style, Tree, compare, read_tree, with_table
from gateway.core.errors import HitlError
from gateway.documents.encoding import Text, decode
from gateway.presentation.hidden_characters import has_hidden
from gateway.web.artifacts.formats import TextFormat, media_type, text_format
from gateway.web.artifacts.markdown import Rendered, Target, render_markdown
from gateway.web.artifacts.tables import Table, read_table

_LARGEST_READ = 20_000_000
_LARGEST_COMPARED = 4_000_000
_LONGEST_MARKDOWN = 200_000
_LINE_COST = 20
_FILE_COST = 1_000
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_STYLES: dict[TextFormat, Style] = {"markdown": "markdown", "prose": "words", "data": "keys"}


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
    def is_image(self) -> bool:
        return self.path.lower().endswith(_IMAGE_SUFFIXES)

    @property
    def symbol(self) -> str:
        symbols = {"markdown": "file-text", "prose": "file-text", "table": "table", "data": "code", "markup": "code"}
        return "image" if self.is_image else symbols.get(text_format(self.path), "file")


@dataclass(frozen=True, slots=True)
class View:
    kind: Literal["markdown", "tree", "table", "lines", "image", "pdf", "download", "empty", "elsewhere", "lost"]
    """`elsewhere`: the page is full, and the file has a page of its own."""
    body: Rendered | Tree | Table | list[str] | None = None
    format: TextFormat = "code"
    cut: bool = False
    hidden_characters: bool = False


@dataclass(slots=True, kw_only=True)
class Presenter:
    """Presents the files of one page. Its budgets are in characters."""

    files: Sequence[File]
    each: int = 60_000
    left: int = 300_000

    def view(self, file: File, *, source: bool = False) -> View:
        if file.size > _LARGEST_READ:
            return View("pdf" if file.path.lower().endswith(".pdf") else "download")
        if self.left < _FILE_COST:
            return View("elsewhere")
        self.left -= _FILE_COST + file.size // 200
        try:
            content = file.read()
        except HitlError:
            return View("lost")
        if kind := media_type(file.path, content):
            return View("pdf" if kind == "application/pdf" else "image")
        if (decoded := decode(content)) is None:
            return View("download")
        if not decoded.text:
            return View("empty")
        view, weight = self._text(file, decoded.text, source)
        self.left -= weight
        return replace(view, format=text_format(file.path), hidden_characters=has_hidden(decoded.text[: self.each]))

    def changes(self, old: File, new: File) -> Diff | None:
        """None if the two can't be compared as text."""
        if max(old.size, new.size) > _LARGEST_COMPARED:
            return None
        if self.left < _FILE_COST:
            return Diff(style="lines", cut=True)
        before, after = _text_of(old), _text_of(new)
        if before is None or after is None:
            return None
        diff = compare(before.text, after.text, _STYLES.get(text_format(new.path), "lines"), limit=self.each)
        if text_format(new.path) == "table" and old.size + new.size <= LONGEST_FORMATTED:
            was, now = (_table(new, one.text, _LARGEST_COMPARED) for one in (before, after))
            if was and now and not (was.cut or now.cut):
                diff = with_table(diff, [was.head, *was.rows], [now.head, *now.rows], now.numeric, limit=self.each)
        self.left -= _FILE_COST + (old.size + new.size) // 10 + diff.weight
        if before.encoding != after.encoding:
            note = f"The text encoding changed from {before.encoding} to {after.encoding}."
            return replace(diff, notes=(*diff.notes, note))
        return diff

    def find(self, address: str, folder: str = "") -> Target | None:
        """The file of this round that a relative address names."""
        paths = (posixpath.normpath(posixpath.join(folder, address)), posixpath.normpath(address))
        file = next((file for path in paths for file in self.files if file.path == path), None)
        return Target(file.page_url, file.raw_url if file.is_image else None) if file else None

    def _text(self, file: File, text: str, source: bool) -> tuple[View, int]:
        kind = "code" if source else text_format(file.path)
        if kind == "markdown":
            start = _start(text, min(self.each, _LONGEST_MARKDOWN))
            rendered = render_markdown(start, lambda address: self.find(address, file.folder))
            return View("markdown", rendered, cut=start != text), len(rendered.html)
        if kind == "data" and (tree := read_tree(text)) and tree.weight <= self.each:
            return View("tree", tree), tree.weight
        if kind == "table" and (table := _table(file, text, self.each)):
            return View("table", table, cut=table.cut), table.weight
        start = _start(text, self.each)
        lines = re.sub(r"\r\n?", "\n", start).removesuffix("\n").split("\n")
        shown = lines[: self.each // _LINE_COST]
        return View("lines", shown, cut=start != text or shown != lines), len(start) + len(shown) * _LINE_COST


def _table(file: File, text: str, limit: int) -> Table | None:
    return read_table(text, tabs=file.path.lower().endswith(".tsv"), limit=limit)


def _start(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    line_end = text.rfind("\n", limit // 2, limit)
    return text[: line_end + 1 if line_end > 0 else limit]


def _text_of(file: File) -> Text | None:
    try:
        content = file.read()
    except HitlError:
        return None
    return None if media_type(file.path, content) else decode(content)
