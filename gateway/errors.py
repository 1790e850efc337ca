"""Problems as people read them: where, what, and the cure."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

Json: TypeAlias = "str | int | float | bool | list[Json] | dict[str, Json] | None"


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    cure: str = ""
    file: str | None = None
    line: int | None = None
    gate: str | None = None
    phase: str | None = None

    def in_file(self, file: str) -> Problem:
        return self if self.file else replace(self, file=file)

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.file, f"line {self.line}" if self.line else None)))

    def __str__(self) -> str:
        text = f"{self.message} {self.cure}".strip()
        return f"{self.place}: {text}" if self.place else text


class HitlError(Exception):
    """Something that the user can mend. Its text names the place and the cure."""

    def __init__(self, message: str, cure: str = "", *, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(message, cure, file, line)

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls(problem.message, problem.cure, file=problem.file, line=problem.line)

    def __str__(self) -> str:
        return str(self.problem)


class NotFound(HitlError):
    """No such engagement, gate, round or person."""
