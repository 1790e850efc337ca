"""A file's content and its changes as HTML, rendered once for all who open the round."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import replace

from markupsafe import Markup

from gateway.documents.file import File
from gateway.documents.layout.place import Place
from gateway.documents.limits import FILE_BYTES
from gateway.services.documents.comparison import compare_files
from gateway.services.documents.converter import Converter
from gateway.services.documents.presenter import FILE_COST, Presenter
from gateway.services.documents.renames import find_renames
from gateway.web.fragments import Fragment
from gateway.web.templating import Pages

# A kept fragment has this in place of the round's address, which holds one reviewer's token.
_ADDRESS = f"/{secrets.token_hex(12)}"
_ALONE = 600_000
_START = Place()


class Cards:
    """For one page. `identity` stands for the round's files, and `address` for the start of all their addresses."""

    def __init__(
        self, pages: Pages, slug: str, identity: Hashable, address: str, files: Sequence[File], *, alone: bool = False
    ) -> None:
        self._pages, self._identity, self._address, self._files, self._alone = pages, identity, address, files, alone
        self.converter = Converter(pages.conversions, slug)
        presenter = Presenter(files=(), converter=self.converter)
        self._presenter = replace(presenter, each=_ALONE, left=10 * _ALONE) if alone else presenter

    def content(self, file: File, place: Place = _START) -> Fragment:
        def render(file: File) -> Fragment:
            view = self._presenter.view(file, place)
            html = self._pages.macro("review/files.html", "content", file, view, self._alone)
            return Fragment(html)

        return self._kept(("content", place), render, file)

    def changes(self, old: File, new: File, since: int, place: Place = _START) -> Fragment:
        def render(old: File, new: File) -> Fragment:
            found = compare_files(self._presenter, old, new, place)
            html = self._pages.macro("review/changes.html", "comparison", old, new, found, since, self._alone)
            return Fragment(html, stands_alone=found.stands_alone)

        return self._kept(("changes", place, since), render, old, new)

    def renames(self, gone: Sequence[File], come: Sequence[File]) -> dict[str, str]:
        return find_renames(self._presenter, gone, come) if gone and come else {}

    def _neutral(self, file: File) -> File:
        page_url, raw_url = (_ADDRESS + url.removeprefix(self._address) for url in (file.page_url, file.raw_url))
        return replace(file, page_url=page_url, raw_url=raw_url)

    def label(self, file: File, change: str, former_path: str) -> str:
        """The top of its card."""
        key = ("label", file.path, file.size, change, former_path)
        if not (fragment := self._pages.fragments.get(key)):
            fragment = Fragment(self._pages.macro("review/request.html", "label", file, change, former_path))
            self._pages.fragments.add(key, fragment)
        return fragment.html

    def _kept(self, what: Hashable, render: Callable[..., Fragment], *files: File) -> Fragment:
        presenter, converter = self._presenter, self.converter
        full = presenter.left < FILE_COST
        places = ((file.path, file.sha256, file.page_url.removeprefix(self._address)) for file in files)
        key = (what, self._identity, self._alone, full, *places)
        # A file is never shown without a check of its stored bytes.
        sound = full or all(one.size > FILE_BYTES or one.stored() is not None for one in files)
        # Nobody queues behind a page that waits for a conversion, or behind one whose work will not be kept.
        shared = sound and not self._pages.fragments.get(key) and (full or converter.has_converted(files))
        with self._pages.fragments.turn(key) if shared else nullcontext():
            if sound and (fragment := self._pages.fragments.get(key)):
                presenter.left -= fragment.cost
            else:
                left, pending, failed = presenter.left, converter.pending, converter.failed
                presenter.files = presenter.files or [*map(self._neutral, self._files)]
                fragment = render(*map(self._neutral, files))
                fragment = fragment._replace(preparing=converter.pending > pending, cost=left - presenter.left)
                if sound and (pending, failed) == (converter.pending, converter.failed):
                    self._pages.fragments.add(key, fragment)
        if _ADDRESS not in fragment.html:
            return fragment
        return fragment._replace(html=Markup(str(fragment.html).replace(_ADDRESS, Markup.escape(self._address))))
