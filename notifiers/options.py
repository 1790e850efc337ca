"""Read the kinds of option that several channels have."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from notifiers.base import BadOption

T = TypeVar("T")


def parsed(settings: Mapping[str, str], name: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(settings[name].strip())
    except ValueError as error:
        raise BadOption(name, str(error)) from None


def matching(settings: Mapping[str, str], name: str, pattern: str, cure: str) -> str:
    """The error never repeats the value, which may be a secret."""
    value = settings[name].strip()
    if not re.fullmatch(pattern, value, re.ASCII):
        raise BadOption(name, cure)
    return value


def seconds(text: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *(s|m|)", text)
    if not found or not float(found[1]):
        raise ValueError("Write a time above zero, such as 5s or 1m.")
    return float(found[1]) * (60 if found[2] == "m" else 1)
