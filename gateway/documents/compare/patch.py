"""A unified diff, read by file as a code review shows it. Every line of it has a place in the result."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from gateway.documents.compare.align import Budget
from gateway.documents.compare.lines import lines_of, replaced
from gateway.documents.compare.model import Row, Span

_MOST_LINES = 100_000
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_GIT = re.compile(r'diff --git .* "?b/(.*?)"?')


@dataclass(frozen=True, slots=True)
class Aside:
    """A line that is about the change and no part of it: a header, the start of a hunk, a commit's message."""

    text: str
    kind: Literal["aside"] = "aside"


@dataclass(slots=True)
class PatchedFile:
    name: str = ""
    """Empty for the text before, between or after the files."""
    rows: list[Row | Aside] = field(default_factory=list)

    def count(self, kind: str) -> int:
        return sum(row.kind == kind for row in self.rows)


def read_patch(text: str) -> list[PatchedFile] | None:
    """None if it changes no file, or is too long to be read this way."""
    if text.count("\n") + text.count("\r") - text.count("\r\n") > _MOST_LINES:
        return None
    lines, budget = lines_of(text), Budget()
    files = [PatchedFile()]
    at, in_header = 0, False
    while at < len(lines):
        line = lines[at]
        if files[-1].name and (hunk := _HUNK.match(line)):
            files[-1].rows.append(Aside(line))
            at, in_header = _read_hunk(lines, at + 1, hunk, files[-1], budget), False
            continue
        if line.startswith("diff --git "):
            files.append(PatchedFile(named[1] if len(line) < 2000 and (named := _GIT.fullmatch(line)) else ""))
            in_header = True
        elif line.startswith("--- ") and lines[at + 1 : at + 2] and lines[at + 1].startswith("+++ "):
            if not in_header:
                files.append(PatchedFile())
            # The program that applies it goes by these names.
            files[-1].name, in_header = _name(lines[at + 1], "b/") or _name(line, "a/"), True
        elif files[-1].name and not in_header and not line.startswith("\\"):
            files.append(PatchedFile())
        files[-1].rows.append(Aside(line))
        at += 1
    return [file for file in files if file.rows] if any(file.name for file in files) else None


def _name(line: str, side: str) -> str:
    name = line[4:].partition("\t")[0].strip('"')
    return "" if name == "/dev/null" else name.removeprefix(side)


def _read_hunk(lines: list[str], at: int, hunk: re.Match[str], file: PatchedFile, budget: Budget) -> int:
    """Its counts say where it ends, since a removed line may look like a header. Returns the line after it."""
    old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
    removed: list[str] = []
    added: list[str] = []

    def flush() -> None:
        file.rows += replaced(removed, old - len(removed), added, new - len(added), budget)
        removed.clear()
        added.clear()

    while at < len(lines) and (old_left or new_left):
        sign, text = lines[at][:1], lines[at][1:]
        if sign == "-" and old_left:
            if added:
                flush()
            removed.append(text)
            old, old_left = old + 1, old_left - 1
        elif sign == "+" and new_left:
            added.append(text)
            new, new_left = new + 1, new_left - 1
        elif sign in (" ", "") and old_left and new_left:
            flush()
            file.rows.append(Row("same", (Span("same", text),), new))
            old, new, old_left, new_left = old + 1, new + 1, old_left - 1, new_left - 1
        elif sign == "\\":
            flush()
            file.rows.append(Aside(lines[at]))
        else:
            break
        at += 1
    flush()
    return at
