"""What a node means as data. A scalar changes type only if writing it back gives the same text."""

from __future__ import annotations

import math
import re

from gateway.errors import Json
from gateway.yamldoc.nodes import Node, Scalar, Seq

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,4000})(\.[0-9]{1,25}(?:e[-+][0-9]{2,3})?)?")
_BOOLEANS = {"true": True, "false": False}


def to_data(node: Node | None) -> Json:
    if node is None:
        return None
    if isinstance(node, Scalar):
        return _plain_value(node) if node.plain else node.text
    if isinstance(node, Seq):
        return [to_data(item) for item in node.items]
    return {key: to_data(value) for key, value in node.entries.items()}


def float_text(value: float) -> str:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a JSON number")
    text = repr(value)
    # YAML 1.1 readers take 1e+16 for text.
    return text if "." in text else text.replace("e", ".0e")


def _plain_value(node: Scalar) -> Json:
    text = node.text
    if len(text) <= 5:
        if node.is_null:
            return None
        if (truth := _BOOLEANS.get(text.lower())) is not None:
            return truth
    number = _NUMBER.fullmatch(text)
    if not number or text == "-0":
        return text
    if not number[1]:
        return int(text)
    value = float(text)
    return value if math.isfinite(value) and float_text(value) == text else text
