"""One line of the doctor's report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    topic: str
    status: Literal["ok", "warning", "failed"]
    text: str
    """For a warning or a failure, with the cure."""

    def __str__(self) -> str:
        return f"{'FAILED' if self.status == 'failed' else self.status:<8} {self.topic}: {self.text}"
