"""Python values as the JSON that a reviewer is shown."""

from __future__ import annotations

import base64
import json
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from pydantic import AnyUrl, BaseModel

from gateway.core import limits
from gateway.core.request.arguments import BadCall

PLAIN_TYPES = (type(None), bool, int, float, Decimal, str, list, tuple)
TYPES = "@types"
"""The argument that names the Python types of the others."""


def with_types(arguments: Mapping[str, object]) -> dict[str, object]:
    """Return the arguments as plain JSON, which policies can test, and beside them each other type by its path.

    An example is {"entry": {"order": 7}, "@types": {"entry": "shop.Refund"}}. What has no faithful form is left in the
    result, for `permit` to refuse.
    """
    types: dict[str, str] = {}
    plain = {name: _plain(value, (name,), types) for name, value in arguments.items()}
    if TYPES in plain:
        raise BadCall(f"An argument is named `{TYPES}`, which is kept for the names of types.", "Rename it.")
    return {**plain, TYPES: types} if types else plain


def as_json(value: object) -> object:
    """Return a value as plain JSON, without the names of its types."""
    return _plain(value, (), {})


def _plain(value: object, path: tuple[str, ...], types: dict[str, str]) -> object:
    """Return the value as plain JSON, and add to `types` what that leaves unsaid."""
    if len(path) > limits.CALL_DEPTH:
        return value
    if name := _type_name(value):
        # Quotes keep the key "a.b" apart from the key "b" within "a".
        types[".".join(key if re.fullmatch(r"[\w-]+", key) else json.dumps(key) for key in path)] = name
    match parts := parts_of(value):
        case dict():
            return {key: _plain(item, (*path, key), types) for key, item in parts.items()}
        case list():
            return [_plain(item, (*path, str(index)), types) for index, item in enumerate(parts)]
    return parts


def _type_name(value: object) -> str:
    """Return nothing for a type that JSON has. An enum's member is named unless its value is text that says as much."""
    if isinstance(value, Enum):
        return full_name(type(value)) if type(value.value) is str else f"{full_name(type(value))}.{value.name}"
    if type(value) is dict:
        return "" if all(type(key) is str for key in value) else "dict"
    return "" if type(value) in PLAIN_TYPES else full_name(type(value))


def parts_of(value: object) -> object:
    """Return what a value holds, one level deep: as a dict with text keys, as a list, or as a single value."""
    if isinstance(value, Enum):
        return parts_of(value.value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if isinstance(value, Mapping) and not all(type(key) is str for key in value):
        return sorted(value.items(), key=_order)
    if isinstance(value, set | frozenset):
        return sorted(value, key=_order)
    return content_of(value, lambda item: item)


def _order(value: object) -> str:
    """Return a key that sorts values alike in every process."""
    return repr(with_types({"value": value}))


def full_name(named: type | Callable[..., Any]) -> str:
    """Return a class's or a function's name with its module, the same whether that is imported or run as a script."""
    owner: Any = named if hasattr(named, "__qualname__") else type(named)
    module: str = getattr(owner, "__module__", None) or "builtins"
    if module in ("__main__", "__mp_main__"):
        script = sys.modules[module]
        module = script.__spec__.name if script.__spec__ else PurePath(getattr(script, "__file__", "__main__")).stem
    elif (package := module.partition(".")[0]) in sys.stdlib_module_names:
        # Python moves its own classes within their packages from one version to the next.
        module = package
    return f"{module}.{owner.__qualname__}".removeprefix("builtins.")


def content_of(value: object, convert: Callable[[object], object]) -> object:
    """Return what the value holds, with `convert` applied to each of its parts.

    Pydantic's own dump is no use here: it masks secrets and leaves out excluded fields, which the tool still gets.
    """
    match value:
        case Enum():
            return convert(value.value)
        case Mapping() | BaseModel():
            return {key: convert(item) for key, item in dict(value).items()}
        case list() | tuple():
            return [convert(item) for item in value]
        case set() | frozenset():
            return sorted((convert(item) for item in value), key=repr)
        case date() | time():
            return value.isoformat()
        case UUID() | PurePath() | AnyUrl() | timedelta():
            return str(value)
        case bytes():
            return {"base64": base64.b64encode(value).decode()}
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: convert(getattr(value, field.name)) for field in fields(value)}
    return value
