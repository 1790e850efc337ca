"""Python values as the JSON that a reviewer is shown."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from enum import Enum
from pathlib import PurePath
from uuid import UUID

from pydantic import AnyUrl, BaseModel

from gateway.core import limits


def as_json(value: object, depth: int = 0) -> object:
    """What has no faithful form stays as it is, for `permit` to refuse.

    Pydantic's own dump is no use here: it masks secrets and leaves out excluded fields, which the tool still gets.
    """
    if depth > limits.CALL_DEPTH:
        return value
    match value:
        case Enum():
            return as_json(value.value, depth + 1)
        case Mapping():
            return {key: as_json(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [as_json(item, depth + 1) for item in value]
        case set() | frozenset():
            return sorted((as_json(item, depth + 1) for item in value), key=repr)
        case BaseModel():
            return as_json(dict(value), depth)
        case date() | time():
            return value.isoformat()
        case UUID() | PurePath() | AnyUrl() | timedelta():
            return str(value)
        case bytes():
            return {"base64": base64.b64encode(value).decode()}
    if is_dataclass(value) and not isinstance(value, type):
        return as_json({field.name: getattr(value, field.name) for field in fields(value)}, depth)
    return value
