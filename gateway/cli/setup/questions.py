"""Where each answer of `hitl setup` comes from: its flag, its default, or the terminal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from gateway.cli import prompts
from gateway.cli.options import say
from gateway.errors import HitlError

T = TypeVar("T")


@dataclass(frozen=True)
class Questions:
    yes: bool

    @property
    def asking(self) -> bool:
        return not self.yes and prompts.is_interactive()

    def text(self, given: str | None, question: str, default: str, take: Callable[[str], T]) -> T:
        """`take` checks the answer and acts on it. If it refuses a typed one, the question comes again."""
        if given is not None or not self.asking:
            return take(default if given is None else given.strip())
        while True:
            answer = prompts.ask(question, default)
            try:
                return take(answer)
            except HitlError as error:
                say(f"{error.problem.message} {error.problem.cure}".strip())

    def flag(self, given: bool | None, question: str, default: bool, *, unasked: bool | None = None) -> bool:
        """`unasked` is the default where nobody is there to see the question, if that is another."""
        if given is not None:
            return given
        return prompts.confirm(question, default) if self.asking else default if unasked is None else unasked
