"""A document as plain text, with every word that its page shows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import assert_never

from gateway.documents.model import Document, Part
from gateway.documents.model.blocks import Aside, AsideRole, Block, Flow, Notice, Paragraph, Picture, Run, Style, Table
from gateway.documents.model.drawn import Page, Slide, Word
from gateway.documents.model.sheets import Sheet
from gateway.documents.sheet_text import sheet_lines

ASIDES: dict[AsideRole, str] = {
    "text_box": "Text box",
    "footnote": "Footnote",
    "endnote": "Endnote",
    "header": "Header",
    "footer": "Footer",
    "comment": "Comment",
    "notes": "Speaker notes",
    "chart": "Chart",
    "diagram": "Diagram",
    "field": "Form field",
    "annotation": "Annotation",
}
_MARKED: dict[Style, str] = {
    "inserted": "[inserted: {}]",
    "deleted": "[deleted: {}]",
    "hidden": "[hidden: {}]",
    "ref": "[{}]",
}
_SHORTEST_WRAPPED = 25
_SLACK, _WIDEST_SPACE = 0.08, 0.03
"""As parts of a page's width."""


def column_name(index: int) -> str:
    """`A` for 0, and `AA` for 26."""
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def plain(document: Document) -> str:
    return "\n\n".join("\n".join(part_lines(part, number)) for number, part in enumerate(document.parts, 1))


def part_lines(part: Part, number: int) -> Iterator[str]:
    match part:
        case Flow():
            pass
        case Sheet():
            yield from sheet_lines(part)
        case Slide():
            yield f"Slide {number}{' (hidden)' * part.hidden}"
        case Page():
            yield f"Page {number}{' (scanned)' * part.scanned}"
            yield from "".join(_run(run) for run in page_runs(part)).splitlines()
        case _:
            assert_never(part)
    yield from block_lines(part.blocks)


def page_runs(page: Page) -> Iterator[Run]:
    """Its text, with lines joined where they broke only for want of room."""
    for hidden, words in groupby(_unwrapped(page.words), lambda word: word[0]):
        yield Run("".join(text for _, text in words), ("hidden",) if hidden else ())


def _unwrapped(words: Sequence[Word]) -> Iterator[tuple[bool, str]]:
    ends = [index + 1 for index, word in enumerate(words) if word.after == "\n\n"]
    for start, end in pairwise(sorted({0, *ends, len(words)})):
        paragraph = words[start:end]
        edge, letters, spread = max(word.box[2] for word in paragraph), 0, False
        for word, following in pairwise(paragraph):
            letters, after = letters + len(word.text), word.after
            if after == "\n":
                full = word.box[2] + following.box[2] - following.box[0] > edge - _SLACK
                after = " " if full and letters >= _SHORTEST_WRAPPED and not spread else after
                letters, spread = 0, False
            else:
                # A wide gap makes the line a row of a table.
                spread |= following.box[0] - word.box[2] > _WIDEST_SPACE
            yield word.hidden, word.text + after
        yield paragraph[-1].hidden, paragraph[-1].text + (paragraph[-1].after if end < len(words) else "")


def block_lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph():
                indent = "  " * block.level if block.role == "item" else ""
                yield indent + " ".join(filter(None, (block.number, "".join(map(_run, block.runs)))))
            case Picture():
                yield f"[Picture: {block.alt}]" if block.alt else "[Picture]"
            case Table():
                yield from (" | ".join(" ".join(block_lines(cell.blocks)) for cell in row) for row in block.rows)
            case Aside():
                yield f"[{' '.join(filter(None, (ASIDES[block.role], block.label)))}]"
                yield from (f"  {line}" for line in block_lines(block.blocks))
            case Notice():
                yield f"[{block.text}]"
            case _:
                assert_never(block)


def _run(run: Run) -> str:
    text = run.text
    for style in run.styles:
        text = _MARKED.get(style, "{}").format(text)
    return text
