"""Arguments as earlier releases recorded them. These forms only find such calls, and no new call is asked in them."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum

from gateway.core import limits
from gateway.integrations.tool_calls.arguments import MARK, PLAIN_TYPES, content_of, full_name


def as_wrapped_json(value: object, depth: int = 0) -> object:
    """Return the value as JSON in which each other type wraps its content, as in {"@shop.Refund": {"order": 7}}."""
    if depth > limits.CALL_DEPTH:
        return value

    def convert(item: object) -> object:
        return as_wrapped_json(item, depth + 1)

    name = MARK + full_name(type(value))
    if isinstance(value, Enum):
        return {f"{name}.{value.name}": convert(value.value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {name: {field: convert(item) for field, item in zip(value._fields, value, strict=True)}}
    if isinstance(value, Mapping) and not all(type(key) is str for key in value):
        return {name: sorted(([convert(key), convert(item)] for key, item in value.items()), key=repr)}
    content = content_of(value, convert)
    # A dict that could pass for a named type is named itself.
    is_plain_dict = type(value) is dict and not any(key.startswith(MARK) for key in value)
    return content if is_plain_dict or type(value) in PLAIN_TYPES else {name: content}


def as_untyped_json(value: object, depth: int = 0) -> object:
    """Return the value as release 0.2.0 recorded it, without the names of types."""
    if depth > limits.CALL_DEPTH:
        return value
    return content_of(value, lambda item: as_untyped_json(item, depth + 1))
