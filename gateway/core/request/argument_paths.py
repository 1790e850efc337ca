"""Finding and replacing one of a call's arguments by its dotted path, such as `order.lines.0.amount`."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

from gateway.core.request.arguments import Exact, canonical_text, read_exactly


class Missing(Enum):
    MISSING = "missing"


def value_at(args: Exact, path: str) -> Exact | Missing:
    for step in path.split("."):
        if isinstance(args, dict) and step in args:
            args = args[step]
        elif isinstance(args, list) and step.isascii() and step.isdecimal() and int(step) < len(args):
            args = args[int(step)]
        else:
            return Missing.MISSING
    return args


def has_twin(args: Exact, path: str) -> bool:
    """Say whether a name on the path also comes in another case, which some tools would read in its place."""
    steps = path.split(".")
    for depth, step in enumerate(steps):
        parent = value_at(args, ".".join(steps[:depth])) if depth else args
        if isinstance(parent, dict) and sum(name.casefold() == step.casefold() for name in parent) > 1:
            return True
    return False


def with_edits(args: str, edits: Mapping[str, object]) -> str:
    """Return canonical arguments with other values at some paths. Each edit is the JSON text of its value."""
    edited = read_exactly(args)
    for path, text in edits.items():
        parent_path, _, step = path.rpartition(".")
        parent = value_at(edited, parent_path) if parent_path else edited
        if value_at(edited, path) is Missing.MISSING or not isinstance(text, str):
            raise ValueError(f"The call has no argument `{path}` to edit.")
        if isinstance(parent, list):
            parent[int(step)] = read_exactly(text)
        elif isinstance(parent, dict):
            parent[step] = read_exactly(text)
    return canonical_text(edited)


def type_in_words(value: Exact) -> str:
    kinds = {bool: "true or false", Decimal: "a number", str: "text", list: "a list", dict: "an object"}
    return kinds.get(type(value), "null")


def as_python(value: Exact) -> Any:
    """Return a value as `json.loads` would give it: whole numbers stay exact, and others become floats."""
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, dict):
        return {key: as_python(item) for key, item in value.items()}
    return [*map(as_python, value)] if isinstance(value, list) else value
