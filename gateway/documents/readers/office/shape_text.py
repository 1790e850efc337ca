"""The paragraphs and tables of drawings, which slides, charts, diagrams and a sheet's text boxes all use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal
from xml.etree.ElementTree import Element

from gateway.documents.model.blocks import Cell, Paragraph, Run, Style, Table
from gateway.documents.readers.office.counters import counter
from gateway.documents.readers.office.equations import equation
from gateway.documents.readers.office.markup import child, integer, is_true
from gateway.documents.readers.office.reading import Reading, joined
from gateway.documents.readers.office.symbols import bullet, with_symbols

_BULLETS = ("a:buNone", "a:buChar", "a:buAutoNum", "a:buBlip")
_COUNTERS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def paragraphs(
    reading: Reading, part: str, body: Element, inherited: Sequence[Element] = (), *, hidden: bool = False
) -> list[Paragraph]:
    """`inherited` holds the list styles that apply where the body sets none, nearest first."""
    out = []
    counts: dict[int, int] = {}
    for paragraph in body.findall("a:p"):
        runs = joined(_runs(reading, part, paragraph, hidden))
        if not any(run.text.strip() for run in runs):
            continue
        own = child(paragraph, "a:pPr")
        level = min(max(integer(own.get("lvl")), 0), 8)
        sources = [own, *(child(one, f"a:lvl{level + 1}pPr") for one in (child(body, "a:lstStyle"), *inherited))]
        number = _number(sources, level, counts)
        role: Literal["item", "text"] = "item" if number or level else "text"
        out.append(Paragraph(runs, role, level, number))
    return out


def _number(sources: list[Element], level: int, counts: dict[int, int]) -> str:
    source, mark = next(((one, mark) for one in sources for mark in one if mark.tag in _BULLETS), (None, None))
    before = counts.get(level, 0)
    for ended in range(level, 9):
        counts.pop(ended, None)
    if source is None or mark is None or mark.tag == "a:buNone":
        return ""
    if mark.tag != "a:buAutoNum":
        return bullet(mark.get("char", "•"), child(source, "a:buFont").get("typeface", ""))
    counts[level] = before + 1
    kind = mark.get("type", "")
    text = counter(integer(mark.get("startAt"), 1) + before, _COUNTERS.get(kind[:7], "decimal"))
    return next((form for end, form in _PUNCTUATION.items() if kind.endswith(end)), "{}.").format(text)


def _runs(reading: Reading, part: str, element: Element, hidden: bool) -> Iterator[Run]:
    always: tuple[Style, ...] = ("hidden",) if hidden else ()
    for one in reading.children(element):
        match one.tag:
            case "a:r" | "a:fld":
                look = child(one, "a:rPr")
                text = re.sub("_x000[BD]_", "\n", reading.take(child(one, "a:t")))
                if font := child(look, "a:sym").get("typeface"):
                    text = with_symbols(text, font)
                yield Run(text, (*_styles(look), *always), reading.link(part, child(look, "a:hlinkClick")))
            case "a:br":
                yield Run("\n", always)
            case "m:oMath":
                yield Run(equation(reading, one), ("italic", *always))
            case tag if not tag.endswith("Pr"):
                yield from _runs(reading, part, one, hidden)


def _styles(look: Element) -> Iterator[Style]:
    if is_true(look.get("b")):
        yield "bold"
    if is_true(look.get("i")):
        yield "italic"
    if look.get("u", "none") != "none":
        yield "underline"
    if look.get("strike", "noStrike") != "noStrike":
        yield "strike"
    if raised := integer(look.get("baseline")):
        yield "super" if raised > 0 else "sub"
    if child(look, "a:highlight").tag:
        yield "highlight"


def table(reading: Reading, part: str, element: Element, *, hidden: bool = False) -> Table:
    rows = element.findall("a:tr")

    def cells(row: Element, rows_left: int) -> Iterator[Cell]:
        found = row.findall("a:tc")
        for at, cell in enumerate(found):
            if not is_true(cell.get("hMerge")) and not is_true(cell.get("vMerge")):
                yield Cell(
                    tuple(paragraphs(reading, part, child(cell, "a:txBody"), hidden=hidden)),
                    min(max(integer(cell.get("rowSpan")), 1), rows_left),
                    min(max(integer(cell.get("gridSpan")), 1), len(found) - at),
                )

    headed = is_true(child(element, "a:tblPr").get("firstRow"))
    return Table(tuple(tuple(cells(row, len(rows) - at)) for at, row in enumerate(rows)), int(headed and len(rows) > 1))
