"""Stored bytes as something to read, and the changes between two texts, within a page's budget."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from gateway.documents import limits
from gateway.documents.compare import Diff, Style, Tree, compare, read_tree
from gateway.documents.compare.patch import PatchedFile, read_patch
from gateway.documents.compare.window import Window, window
from gateway.documents.encoding import Text, decode
from gateway.documents.errors import Unreadable
from gateway.documents.file import File
from gateway.documents.flags import Flag
from gateway.documents.hidden_characters import has_hidden
from gateway.documents.kinds import TextFormat, media_type, text_format
from gateway.documents.layout.document import Layout, lay_out
from gateway.documents.layout.drawing import Drawing
from gateway.documents.layout.place import Place
from gateway.documents.limits import LARGEST_TEXT
from gateway.documents.markdown.page import Rendered, Target, anchor_of, render_markdown
from gateway.documents.model import Document
from gateway.documents.registry import format_of
from gateway.documents.tables import Table, read_table
from gateway.errors import HitlError
from gateway.services.documents.converter import Converter, Preparing

FILE_COST = 1_000
_LARGEST_COMPARED = 4_000_000
_LONGEST_MARKDOWN = 200_000
_LINE_COST = 20
_LEAST_FOR_A_DOCUMENT = 150_000
_STYLES: dict[TextFormat, Style] = {"markdown": "markdown", "prose": "words", "data": "keys"}
_START = Place()


@dataclass(frozen=True, slots=True)
class Patch:
    files: list[PatchedFile]
    """All of them, for the list at the top."""
    shown: list[tuple[PatchedFile, slice]]
    window: Window


@dataclass(frozen=True, slots=True)
class View:
    kind: Literal[
        "markdown",
        "tree",
        "table",
        "patch",
        "lines",
        "document",
        "image",
        "pdf",
        "download",
        "empty",
        "preparing",
        "elsewhere",
        "lost",
    ]
    """`elsewhere`: the page is full, and the file has a page of its own."""
    body: Rendered | Tree | Table | Patch | Layout | list[str] | None = None
    format: TextFormat = "code"
    cut: bool = False
    hidden_characters: bool = False
    guessed_encoding: str = ""
    drawing: Drawing | None = None
    flags: frozenset[Flag] = frozenset()
    why: str = ""
    """Why it is only a download."""


@dataclass(slots=True, kw_only=True)
class Presenter:
    """Presents the files of one page. Its budgets are in characters."""

    files: Sequence[File]
    each: int = 60_000
    left: int = 300_000
    converter: Converter = field(default_factory=Converter)

    @property
    def each_document(self) -> int:
        """Enough for a contract of 40 pages."""
        return max(self.each, _LEAST_FOR_A_DOCUMENT)

    def view(self, file: File, place: Place = _START) -> View:
        is_document = format_of(file.path) is not None
        if file.size > (most := limits.FILE_BYTES if is_document else LARGEST_TEXT):
            return _download(file, f"This file is too big to show here: the limit is {most // 10**6} MB.")
        if self.left < FILE_COST:
            return View("elsewhere")
        self.left -= FILE_COST + file.size // (1000 if is_document else 200)
        try:
            content = file.read()
            if is_document and content:
                return self._document(file, place)
            if kind := media_type(file.path, content):
                return View("pdf" if kind == "application/pdf" else "image")
            if (decoded := decode(content)) is None:
                return View("download")
            if not decoded.text:
                return View("empty")
            view, weight = self._text(file, decoded.text, place)
        except HitlError:
            return View("lost")
        self.left -= weight
        return replace(
            view,
            format=text_format(file.path),
            hidden_characters=has_hidden(decoded.text[: self.each]),
            guessed_encoding=decoded.encoding if decoded.guessed else "",
        )

    def document(self, file: File) -> Document:
        """Raises `Preparing`, `Unreadable` or `HitlError`."""
        if (format_ := format_of(file.path)) is None:
            raise Unreadable("not_installed")
        return self.converter.document(file, format_)

    def changes(self, old: File, new: File) -> Diff | None:
        """None if the two can't be compared as text."""
        if max(old.size, new.size) > _LARGEST_COMPARED:
            return None
        before, after = text_of(old), text_of(new)
        if before is None or after is None:
            return None
        diff = compare(before.text, after.text, _STYLES.get(text_format(new.path), "lines"), limit=self.each)
        self.left -= FILE_COST + (old.size + new.size) // 10 + diff.weight
        return replace(diff, notes=(*diff.notes, *encoding_notes(before, after)))

    def compare_words(self, old: str, new: str) -> Diff:
        return compare(old, new, "words", limit=self.each)

    def find(self, address: str, folder: str = "") -> Target | None:
        file = find_file(self.files, address, folder)
        return Target(file.page_url, file.image_url, anchor_of(file.path)) if file else None

    def _document(self, file: File, place: Place) -> View:
        try:
            document = self.document(file)
        except Preparing:
            return View("preparing")
        except Unreadable as error:
            return _download(file, str(error))
        layout = lay_out(document, place, self.each_document)
        self.left -= layout.window.weight
        return View("document", layout, flags=document.flags)

    def _text(self, file: File, text: str, place: Place) -> tuple[View, int]:
        kind = "code" if place.tab == "source" else text_format(file.path)
        if kind == "markdown":
            start = _start(text, min(self.each, _LONGEST_MARKDOWN))
            rendered = render_markdown(
                start,
                lambda address: self.find(address, file.folder),
                anchor=anchor_of(file.path),
                draw=self.converter.diagrams,
            )
            return View("markdown", rendered, cut=start != text), rendered.weight
        if kind == "data" and (tree := read_tree(text)) and tree.weight <= self.each:
            return View("tree", tree), tree.weight
        if kind == "table" and (
            table := read_table(text, tabs=file.suffix == ".tsv", limit=self.each, start=place.start)
        ):
            return View("table", table, cut=not table.window.whole), table.window.weight
        if kind == "patch" and (files := read_patch(text)):
            patch = _paged(files, place.start, self.each_document)
            return View("patch", patch), patch.window.weight
        start = _start(text, self.each)
        lines = re.sub(r"\r\n?", "\n", start).removesuffix("\n").split("\n")
        shown = lines[: self.each // _LINE_COST]
        drawing = self.converter.drawing(file) if kind == "markup" else None
        view = View("lines", shown, cut=start != text or shown != lines, drawing=drawing)
        return view, len(start) + len(shown) * _LINE_COST


def find_file(files: Sequence[File], address: str, folder: str) -> File | None:
    """The file of this round that a relative address names."""
    paths = (posixpath.normpath(posixpath.join(folder, address)), posixpath.normpath(address))
    return next((file for path in paths for file in files if file.path == path), None)


def text_of(file: File) -> Text | None:
    content = file.stored()
    return None if content is None or media_type(file.path, content) else decode(content)


def encoding_notes(old: Text, new: Text) -> tuple[str, ...]:
    changed = [f"The text encoding changed from {old.encoding} to {new.encoding}."] * (old.encoding != new.encoding)
    return (*changed, *[f"The file doesn’t name its encoding, so {new.encoding} is a guess."] * new.guessed)


def _download(file: File, why: str) -> View:
    return View("pdf" if file.suffix == ".pdf" else "download", why=why)


def _paged(files: list[PatchedFile], start: int, limit: int) -> Patch:
    shown = window([len(row.text) + _LINE_COST for file in files for row in file.rows], start, limit)
    stretches, at = [], 0
    for file in files:
        if at < shown.stop and at + len(file.rows) > shown.start:
            stretches.append((file, slice(max(0, shown.start - at), shown.stop - at)))
        at += len(file.rows)
    return Patch([file for file in files if file.name], stretches, shown)


def _start(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    line_end = text.rfind("\n", limit // 2, limit)
    return text[: line_end + 1 if line_end > 0 else limit]
