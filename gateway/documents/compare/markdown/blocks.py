"""Markdown as blocks and marks that keep their source, which a parser for rendering throws away."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gateway.documents.compare.model import Shape
from gateway.documents.markdown.emphasis import is_emphasis

IN_TABLE = ("head", "rule", "row")
_LEAD = re.compile(r"(?P<heading>#{1,6} +)|(?P<bullet> *[-*+] +)|(?P<number> *(?=\d{1,9}[.)] ))|(?P<quote>> ?)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_RULER = re.compile(r"[-=*_ ]{3,}")
_DASHES = re.compile(r":?-+:?")
_BAR = re.compile(r"(?<!\\)\|")
# In order of precedence. Each has three groups: what opens, what is styled, and what closes.
_INLINE = (
    ("code", re.compile(r"(?<![`\\])(`)([^`]+)(`)(?!`)")),
    ("address", re.compile(r"(?<=\])()(\([^()\s]+\))()")),
    ("link", re.compile(r"(?<![!\\])(\[)([^\[\]]+)(\])(?=\0)")),
    ("strong", re.compile(r"(?<!\\)(\*\*)(?!\s)((?:[^*]|\*(?!\*))+)(?<![\s\\])(\*\*)")),
    ("strong", re.compile(r"(?<![\w\\])(__)(?!\s)([^_]+)(?<![\s\\])(__)(?!\w)")),
    ("em", re.compile(r"(?<![\w*\\])(\*)(?!\s)([^*]+)(?<![\s\\])(\*)(?![\w*])")),
    ("em", re.compile(r"(?<![\w\\])(_)(?!\s)([^_]+)(?<![\s\\])(_)(?!\w)")),
)


@dataclass(frozen=True, slots=True)
class Block:
    shape: Shape
    cells: tuple[str, ...]
    """Outside a table there is one: the block's whole source."""
    source: str = ""
    gap: tuple[str, ...] = ()
    """The blank lines before it."""
    aligned: tuple[str, ...] = ()
    literal: bool = False


class Mark(NamedTuple):
    style: str
    opening: range
    inside: range
    closing: range


def read_blocks(lines: list[str]) -> list[Block]:
    """Every line is in exactly one, or in its gap."""
    blocks: list[Block] = []
    at = 0
    while at < len(lines):
        start = at
        while at < len(lines) - 1 and not lines[at].strip(" \t"):
            at += 1
        gap, line = tuple(lines[start:at]), lines[at]
        if fence := _FENCE.match(line):
            end = next((n + 1 for n in range(at + 1, len(lines)) if lines[n].strip().startswith(fence[1])), len(lines))
            blocks += [Block("code", (lines[n],), lines[n], gap * (n == at), literal=True) for n in range(at, end)]
        elif aligned := _alignment(lines, at):
            end = next((n for n in range(at + 2, len(lines)) if "|" not in lines[n]), len(lines))
            for n in range(at, end):
                shape: Shape = "head" if n == at else "rule" if n == at + 1 else "row"
                blocks.append(Block(shape, _cells(lines[n]), lines[n], gap * (n == at), aligned))
        else:
            shape, end = _shape(line), at + 1
            while shape in ("text", "bullet", "number") and _continues(lines, end):
                end += 1
            source = "\n".join(lines[at:end])
            blocks.append(Block(shape, (source,), source, gap, literal=shape == "code"))
        at = end
    return blocks


def marks(block: Block, text: str) -> Iterator[Mark]:
    """The formatting in one of a block's cells."""
    if block.literal:
        return
    if block.shape not in IN_TABLE and (lead := _LEAD.match(text)):
        yield Mark("", range(lead.end()), range(0), range(0))
        text = " " * lead.end() + text[lead.end() :]
    typed = text
    for style, pattern in _INLINE:
        left = list(text)
        for found in pattern.finditer(text):
            mark = Mark(style, *(range(*found.span(group)) for group in (1, 2, 3)))
            if style in ("strong", "em") and not is_emphasis(typed, mark.opening, mark.closing):
                continue
            yield mark
            for index in range(*found.span()) if style in ("code", "address") else (*mark.opening, *mark.closing):
                left[index] = "\0" if style == "address" else "\1"
        text = "".join(left)


def depth(block: Block) -> int:
    """A heading's level, or how far a list item is nested."""
    if block.shape == "heading":
        return len(block.source) - len(block.source.lstrip("#"))
    return (len(block.source) - len(block.source.lstrip(" "))) // 2 if block.shape in ("bullet", "number") else 0


def _shape(line: str) -> Shape:
    if _RULER.fullmatch(line) or _FENCE.match(line):
        return "code"
    lead = _LEAD.match(line)
    shapes: tuple[Shape, ...] = ("heading", "bullet", "number", "quote")
    return next((shape for shape in shapes if lead and lead.lastgroup == shape), "text")


def _continues(lines: list[str], at: int) -> bool:
    return at < len(lines) and bool(lines[at].strip()) and _shape(lines[at]) == "text" and not _alignment(lines, at)


def _cells(line: str) -> tuple[str, ...]:
    cells = [cell.strip(" \t") for cell in _BAR.split(line)]
    return tuple(cells[not cells[0] : len(cells) - (not cells[-1])])


def _alignment(lines: list[str], at: int) -> tuple[str, ...]:
    """Of each column, if a table starts here."""
    if "|" not in lines[at] or at + 1 == len(lines) or "|" not in lines[at + 1]:
        return ()
    rule = _cells(lines[at + 1])
    if len(rule) != len(_cells(lines[at])) or not all(map(_DASHES.fullmatch, rule)):
        return ()
    return tuple("" if cell[-1] != ":" else "center" if cell[0] == ":" else "right" for cell in rule)
