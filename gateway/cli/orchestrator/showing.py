"""Printing the result of an orchestrator's command."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from gateway.cli.console import discard_output, print_json, say
from gateway.errors import HitlError
from gateway.presentation.results import Permit, Result, to_json

R = TypeVar("R", bound=Result | Permit)


def shown(slug: str, run: Callable[[], R], as_json: bool, words: Callable[[R], str] = str) -> R:
    """Run a command's work, and print its result. With --json there is an object also when it cannot tell."""
    try:
        result = run()
    except HitlError as error:
        if as_json:
            print_json(_cannot_tell(slug, error))
        raise
    try:
        if as_json:
            print_json(to_json(result))
        else:
            say(words(result))
    except BrokenPipeError:
        # The exit code is the answer, however much of the text was wanted.
        discard_output()
    return result


def _cannot_tell(slug: str, error: HitlError) -> dict[str, object]:
    empty: dict[str, object] = {"gates": [], "phases": [], "run_next": [], "notices": []}
    problems = {"problems": [str(error.problem)], "repairs": [asdict(error.problem)]}
    return {"engagement": slug, "next": "unknown", **empty, **problems}
