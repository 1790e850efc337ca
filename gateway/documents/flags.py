"""What a file holds beyond what its author sees on opening it, or what keeps it from being read."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

Flag: TypeAlias = Literal[
    "tracked_changes",
    "comments",
    "hidden_text",
    "hidden_sheets",
    "hidden_cells",
    "hidden_slides",
    "notes",
    "macros",
    "attachments",
    "external_data",
    "uncalculated",
    "scanned",
    "password",
]
FLAGS: tuple[Flag, ...] = get_args(Flag)

WORDS: dict[Flag, str] = {
    "tracked_changes": "tracked changes",
    "comments": "comments",
    "hidden_text": "hidden text",
    "hidden_sheets": "hidden sheets",
    "hidden_cells": "hidden cells",
    "hidden_slides": "hidden slides",
    "notes": "speaker notes",
    "macros": "macros",
    "attachments": "attached files",
    "external_data": "links to outside data",
    "uncalculated": "formulas with no saved result",
    "scanned": "scanned pages",
    "password": "a password",
}


def in_order(flags: Iterable[Flag]) -> list[Flag]:
    return sorted(set(flags), key=FLAGS.index)


def in_words(flags: Iterable[Flag], last: str = "and") -> str:
    """What follows "This file has": `tracked changes, comments and hidden text`."""
    words = [WORDS[flag] for flag in in_order(flags)]
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
