"""The changes between two versions of any file, in the form that suits its kind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal, TypeVar

from gateway.documents.compare import Diff
from gateway.documents.compare.align import Budget
from gateway.documents.compare.documents.pages import PageChanges, page_changes
from gateway.documents.compare.documents.passages import Item, block_changes, weight
from gateway.documents.compare.documents.sheets import SheetChanges, sheet_changes
from gateway.documents.compare.documents.slides import SlideChanges, slide_changes
from gateway.documents.compare.grids import MOST_CELLS, GridChanges, compare_tables
from gateway.documents.compare.window import Window, window
from gateway.documents.errors import Unreadable
from gateway.documents.file import File
from gateway.documents.flags import Flag, in_words
from gateway.documents.kinds import media_type, text_format
from gateway.documents.layout.drawing import Drawing
from gateway.documents.layout.place import Place
from gateway.documents.layout.sheets import CELL_COST
from gateway.documents.limits import LARGEST_TEXT
from gateway.documents.markdown.fences import fenced_diagrams
from gateway.documents.model import Document, Part
from gateway.documents.model.blocks import Flow
from gateway.documents.model.drawn import Page, Slide
from gateway.documents.model.sheets import Sheet
from gateway.documents.registry import format_of
from gateway.documents.tables import read_table
from gateway.errors import HitlError
from gateway.services.documents.converter import Preparing
from gateway.services.documents.presenter import FILE_COST, Presenter, encoding_notes, text_of

_LARGEST_TABLE = 8_000_000
_LONGEST_SEARCHED = 200_000
_PICTURES_COST = 2_000
_Part = TypeVar("_Part", bound=Part)


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentChanges:
    old: Document
    new: Document
    items: Sequence[Item]
    sheets: Sequence[SheetChanges]
    slides: Sequence[SlideChanges]
    pages: Sequence[PageChanges]
    window: Window
    unit: str


@dataclass(frozen=True, slots=True)
class Comparison:
    kind: Literal["text", "table", "document", "images", "alike", "unmarked", "preparing"]
    """`alike`: the bytes differ, and nothing that is compared does. `unmarked`: they can't be compared."""
    body: Diff | GridChanges | DocumentChanges | None = None
    drawings: tuple[tuple[Drawing | None, Drawing | None], ...] = ()
    notes: tuple[str, ...] = ()
    flags: frozenset[Flag] = frozenset()
    titles: Diff | None = None

    @property
    def stands_alone(self) -> bool:
        """Otherwise the page shows the new version in full below it."""
        return self.kind not in ("alike", "unmarked")


def compare_files(presenter: Presenter, old: File, new: File, place: Place) -> Comparison:
    if presenter.left < FILE_COST:
        return Comparison("text", Diff(style="lines", cut=True))
    try:
        if format_of(new.path) and format_of(old.path):
            return _documents(presenter, old, new, place)
        if place.tab != "lines" and text_format(new.path) == "table" and (table := _tables(presenter, old, new, place)):
            return table
        if diff := presenter.changes(old, new):
            return Comparison("text", diff, _drawings(presenter, old, new))
        return Comparison("images" if all(map(_is_image, (old, new))) else "unmarked")
    except Preparing:
        return Comparison("preparing")
    except (HitlError, Unreadable):
        return Comparison("unmarked")


def _is_image(file: File) -> bool:
    return file.size <= LARGEST_TEXT and (media_type(file.path, file.read()) or "").startswith("image/")


def _drawings(presenter: Presenter, old: File, new: File) -> tuple[tuple[Drawing | None, Drawing | None], ...]:
    converter = presenter.converter
    if drawing := converter.drawing(new):
        return ((converter.drawing(old), drawing),)
    if text_format(new.path) != "markdown" or max(old.size, new.size) > _LONGEST_SEARCHED:
        return ()
    before, after = (fenced_diagrams(text.text) if (text := text_of(file)) else [] for file in (old, new))
    gone, come = [one for one in before if one not in after], [one for one in after if one not in before]
    drawn = converter.diagrams(gone + come)
    return tuple(zip_longest(drawn[: len(gone)], drawn[len(gone) :]))


def _tables(presenter: Presenter, old: File, new: File, place: Place) -> Comparison | None:
    """None if cells tell nothing, as when only the quoting changed."""
    if max(old.size, new.size) > _LARGEST_TABLE or not ((before := text_of(old)) and (after := text_of(new))):
        return None
    presenter.left -= (old.size + new.size) // 100
    was, now = (
        read_table(text.text, tabs=file.suffix == ".tsv", limit=file.size + MOST_CELLS * CELL_COST, most=MOST_CELLS)
        for file, text in ((old, before), (new, after))
    )
    if not (was and now and was.window.whole and now.window.whole):
        return None
    rows = [was.head, *was.rows], [now.head, *now.rows]
    if not (grid := compare_tables(*rows, now.numeric, start=place.start, limit=presenter.each)):
        return None
    presenter.left -= FILE_COST + grid.window.weight
    titles = presenter.compare_words("\n".join(was.titles), "\n".join(now.titles)) if was.titles != now.titles else None
    return Comparison("table", grid, notes=encoding_notes(before, after), titles=titles)


def _documents(presenter: Presenter, old: File, new: File, place: Place) -> Comparison:
    before, after = (presenter.document(file) for file in (old, new))
    limit = presenter.each_document

    def parts(kind: type[_Part]) -> tuple[list[_Part], list[_Part]]:
        return [one for one in before.parts if isinstance(one, kind)], [
            one for one in after.parts if isinstance(one, kind)
        ]

    was, now = ([block for flow in flows for block in flow.blocks] for flows in parts(Flow))
    items = block_changes(was, now, Budget(5_000_000))
    sheets = list(sheet_changes(*parts(Sheet), only=place.sheet, start=place.start, limit=limit))
    slides, pages = list(slide_changes(*parts(Slide))), page_changes(*parts(Page))
    notes = [f"It no longer has {in_words(lost)}." for lost in [before.flags - after.flags] if lost]
    notes += [f"The earlier version had no {in_words(added, 'or')}." for added in [after.flags - before.flags] if added]
    if not (items or slides or pages or any(sheet.change != "same" for sheet in sheets)):
        return Comparison("alike", notes=tuple(notes))
    if slides:
        unit, weights = "changed slide", [_PICTURES_COST + sum(map(weight, slide.items)) for slide in slides]
    elif pages:
        unit, weights = "changed page", [_page_weight(page) for page in pages]
    else:
        unit, weights = "passage", [weight(item) for item in items]
    shown = window(weights, place.start if place.sheet is None else 0, limit)
    cut = slice(shown.start, shown.stop)
    presenter.left -= FILE_COST + shown.weight + sum(sheet.grid.window.weight for sheet in sheets if sheet.grid)
    body = DocumentChanges(
        old=before, new=after, items=items, sheets=sheets, slides=slides[cut], pages=pages[cut], window=shown, unit=unit
    )
    body = body if slides or pages else replace(body, items=items[cut])
    return Comparison("document", body, notes=tuple(notes), flags=after.flags)


def _page_weight(page: PageChanges) -> int:
    spans = (span for excerpt in page.excerpts for span in excerpt)
    return _PICTURES_COST + sum(map(weight, page.items)) + sum(20 + len(span.text) for span in spans)
