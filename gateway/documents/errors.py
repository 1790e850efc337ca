"""Why a file can't be shown."""

from __future__ import annotations

from typing import Literal, TypeAlias

Reason: TypeAlias = Literal["damaged", "password", "too_big", "too_slow", "not_installed", "interrupted"]

_SENTENCES: dict[Reason, str] = {
    "damaged": "This file is damaged, or is not the kind of file that its name says.",
    "password": "This file is locked with a password.",
    "too_big": "This file is too big to show here.",
    "too_slow": "This file took too long to read.",
    "not_installed": "This gateway isn’t set up to show this kind of file.",
    "interrupted": "Reading this file was interrupted.",
}


class Unreadable(Exception):
    """Its text is a sentence for the reviewer."""

    def __init__(self, reason: Reason, sentence: str = "") -> None:
        super().__init__(sentence or _SENTENCES[reason])
        self.reason: Reason = reason

    @property
    def is_past_a_limit(self) -> bool:
        return self.reason in ("too_big", "too_slow")
