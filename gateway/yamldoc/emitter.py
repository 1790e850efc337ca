"""Writes data as YAML that every reader, of version 1.1 or 1.2, takes for the same data."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from gateway.errors import Json
from gateway.yamldoc.values import float_text

_PLAIN = re.compile(r"[^\W\d_][^:#]*(?::[^ :#][^:#]*)*(?<! )").fullmatch
_PLAIN_IN_FLOW = re.compile(r"[^\W\d_][^:#,?\[\]{}]*(?<! )").fullmatch
_TYPED_WORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
# What JSON leaves bare, but YAML forbids or takes for a line break, or that would reorder text on a screen.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_json_string = json.JSONEncoder(ensure_ascii=False).encode
_LONGEST_SIMPLE_KEY = 250
_LONGEST_FLOW_LIST = 80


class Verbatim(str):
    """A plain scalar copied from a document. It is written as it was, so that its type stays for every reader."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Indents:
    map: int = 2
    list: int = 2


def emit(value: Json) -> str:
    """Raises ValueError for what JSON cannot hold either: NaN, infinity and half of a surrogate pair."""
    if value and isinstance(value, dict | list):
        return "\n".join(block_lines(value, "", Indents())) + "\n"
    return flow(value) + "\n"


def block_lines(value: Json, pad: str, indents: Indents) -> list[str]:
    lines: list[str] = []
    _write_block(value, pad, indents, lines)
    return lines


def inline(value: Json) -> str | None:
    """The value as it follows `key: ` on one line, or None if it needs lines of its own."""
    if isinstance(value, str):
        return _string(value, in_flow=False)
    if isinstance(value, dict):
        return None if value else "{}"
    if isinstance(value, list):
        if len(value) > _LONGEST_FLOW_LIST // 3 or any(isinstance(item, dict | list) for item in value):
            return None
        text = flow(value)
        return text if len(text) <= _LONGEST_FLOW_LIST else None
    return flow(value)


def flow(value: Json, *, as_json: bool = False) -> str:
    if isinstance(value, str):
        return _quoted(value) if as_json and type(value) is not Verbatim else _string(value, in_flow=True)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):
        return float_text(value)
    if isinstance(value, list):
        return "[" + ", ".join([flow(item, as_json=as_json) for item in value]) + "]"
    return "{" + ", ".join([flow_pair(key, item, as_json=as_json) for key, item in value.items()]) + "}"


def flow_pair(key: str, value: Json, *, as_json: bool = False) -> str:
    name = flow(key, as_json=as_json)
    return f"{'? ' if len(name) > _LONGEST_SIMPLE_KEY else ''}{name}: {flow(value, as_json=as_json)}"


def _write_block(value: Json, pad: str, indents: Indents, lines: list[str]) -> None:
    if isinstance(value, dict):
        for key, item in value.items():
            name = _string(key, in_flow=False)
            if len(name) > _LONGEST_SIMPLE_KEY:
                lines.append(f"{pad}? {name}")
                name = ""
            if (text := inline(item)) is not None:
                lines.append(f"{pad}{name}: {text}")
            else:
                lines.append(f"{pad}{name}:")
                _write_block(
                    item, pad + " " * (indents.map if isinstance(item, dict) else indents.list), indents, lines
                )
    elif isinstance(value, list):
        for item in value:
            if (text := inline(item)) is not None:
                lines.append(f"{pad}- {text}")
            else:
                first = len(lines)
                _write_block(item, pad + "  ", indents, lines)
                lines[first] = f"{pad}- {lines[first][len(pad) + 2 :]}"


def _string(text: str, *, in_flow: bool) -> str:
    if type(text) is Verbatim:
        return text
    plain = _PLAIN_IN_FLOW if in_flow else _PLAIN
    if plain(text) and text.isprintable() and (len(text) > 5 or text.lower() not in _TYPED_WORDS):
        return str.__str__(text)
    return _quoted(text)


def _quoted(text: str) -> str:
    quoted = _json_string(text)
    return quoted if quoted.isprintable() else _UNSAFE.sub(_escape, quoted)


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    if 0xD800 <= code <= 0xDFFF:
        raise ValueError(f"U+{code:04X} is half of a surrogate pair, not a character")
    return f"\\u{code:04x}"
