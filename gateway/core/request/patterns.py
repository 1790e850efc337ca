"""Patterns for paths: globs in a list of artifacts, and a halt's `exclude`."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase


def is_glob(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def step_matches(name: str, pattern: str) -> bool:
    """As in a shell, a hidden name has to be asked for by its dot."""
    return (pattern.startswith(".") or not name.startswith(".")) and fnmatchcase(name, pattern)


def is_excluded(path: str, listed: str, patterns: Sequence[str]) -> bool:
    """As in `.gitignore`, a pattern with no slash fits a name at any depth.

    One with a slash starts at the engagement's folder, or at the `listed` folder that `path` is in.
    """
    starts = (path.split("/"), path.removeprefix(f"{listed}/").split("/"))
    for pattern in (pattern.replace("\\", "/").rstrip("/") for pattern in patterns):
        steps = [step for step in pattern.split("/") if step not in ("", ".")]
        if any(_fits(start, steps if "/" in pattern else ["**", *steps]) for start in starts):
            return True
    return False


def _fits(names: Sequence[str], steps: Sequence[str]) -> bool:
    """Whether the steps lead to the path or to a folder that it is in."""
    reached = {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached), len(names))) if reached else reached
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], step)}
    return bool(steps and reached)
