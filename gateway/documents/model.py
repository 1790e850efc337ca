"""The one model that every reader fills, and that pages, comparisons and `hitl preview` read.

It holds plain text, never markup. It crosses from the child process as data, and is checked against these types.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

from msgspec import Struct

from gateway.documents.flags import Flag

Style: TypeAlias = Literal[
    "bold", "italic", "underline", "strike", "super", "sub", "highlight", "code", "inserted", "deleted", "hidden", "ref"
]
"""`inserted` and `deleted` are tracked changes. `ref` is the label of a footnote or a comment, where it is cited."""
Align: TypeAlias = Literal["", "center", "right"]
Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, from 0 to 1, on the page as it is drawn: after cropping and rotation."""
AsideRole: TypeAlias = Literal[
    "text_box", "footnote", "endnote", "header", "footer", "comment", "notes", "chart", "diagram", "field", "annotation"
]


class _Value(Struct, frozen=True, array_like=True, gc=False):
    pass


class _Kind(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag=str.lower):
    pass


class Run(_Value, frozen=True):
    text: str
    """May hold tabs and line breaks."""
    styles: tuple[Style, ...] = ()
    link: str = ""
    by: str = ""
    """The author of a tracked change."""


class Paragraph(_Kind, frozen=True):
    runs: tuple[Run, ...]
    role: Literal["text", "title", "heading", "item", "quote", "caption"] = "text"
    level: int = 0
    """From 0: a heading's rank, or how deep an item is nested."""
    number: str = ""
    """The document's own clause number or bullet, such as `1.2.1.`, `(a)` or `•`."""
    align: Align = ""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


class Picture(_Kind, frozen=True):
    """Made by `Pictures.add`."""

    digest: str
    """The SHA-256 of its bytes in the file, so a picture that changed is seen to have changed."""
    alt: str = ""
    width: int = 0
    height: int = 0
    """In pixels. Both are 0 if it can't be drawn, which the page then says."""


class Cell(_Value, frozen=True):
    blocks: tuple[Block, ...]
    rows: int = 1
    columns: int = 1


class Table(_Kind, frozen=True):
    rows: tuple[tuple[Cell, ...], ...]
    """As in HTML: the places that a merged cell covers are left out."""
    header_rows: int = 0


class Aside(_Kind, frozen=True):
    """Words outside the main flow. The page names the role, then the label."""

    role: AsideRole
    blocks: tuple[Block, ...]
    label: str = ""
    """A footnote's number, a comment's author, a chart's kind, a form field's name, `first page` for a header."""
    box: Box | None = None
    """Where it is on a page of a PDF."""


class Notice(_Kind, frozen=True):
    """A sentence of ours, about something in this place that isn't shown."""

    text: str


Block: TypeAlias = Paragraph | Picture | Table | Aside | Notice


class Flow(_Kind, frozen=True):
    """Running text, such as a whole Word document."""

    blocks: tuple[Block, ...]


class SheetCell(_Value, frozen=True):
    row: int
    column: int
    """Both count from 0."""
    text: str
    """As the sheet formats it."""
    value: str = ""
    """The stored value, if formatting made `text` differ from it."""
    formula: str = ""
    """With its `=`, and A1 references."""
    numeric: bool = False
    bold: bool = False
    rows: int = 1
    columns: int = 1


class Sheet(_Kind, frozen=True):
    name: str
    cells: tuple[SheetCell, ...]
    """Only those with something in them, row by row."""
    hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    frozen_rows: int = 0
    blocks: tuple[Block, ...] = ()
    """What lies over the cells: comments, text boxes, charts and pictures."""


class Slide(_Kind, frozen=True):
    blocks: tuple[Block, ...]
    """Its title is a paragraph with the role `title`, and its notes are an aside."""
    hidden: bool = False
    aspect: float = 0
    """Width over height, if the reader can draw it."""


class Word(_Value, frozen=True):
    text: str
    box: Box
    after: Literal["", " ", "\n", "\n\n"] = " "
    """`\\n` ends a line, and `\\n\\n` a paragraph."""
    hidden: bool = False


class Page(_Kind, frozen=True):
    """A page with a fixed layout, which the reader can draw."""

    aspect: float
    """Width over height."""
    words: tuple[Word, ...] = ()
    blocks: tuple[Block, ...] = ()
    """Form values and annotations."""
    scanned: bool = False
    artwork: str = ""
    """A digest of what it shows apart from its words: pictures and drawings. Empty if there are none."""


Part: TypeAlias = Flow | Sheet | Slide | Page


class Document(Struct, frozen=True, omit_defaults=True):
    parts: tuple[Part, ...]
    """One flow, or else sheets, slides or pages in order."""
    flags: frozenset[Flag] = frozenset()
    notices: tuple[str, ...] = ()
    """Sentences about the whole file, such as what was left out."""
