"""The kinds of value that a setting can have: maps and lists first, then single values."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from gateway.core.settings.declaration import Kind, Schema, Setting, T, Values, keys_of, read_keys, schema_of
from gateway.core.settings.entry import VARIABLE, Entry
from gateway.core.times import parse_duration
from gateway.text import keyword
from gateway.yamldoc.lookup import NO, YES

_MILLISECOND = timedelta(milliseconds=1)
_VARIABLE = {"type": "string", "pattern": VARIABLE.pattern}


def section(holder: type[T]) -> Kind[T]:
    """Returns the kind of a map with the keys that this dataclass declares. An empty one leaves the default."""
    whole = built(keys_of(holder), lambda values, _: holder(**values))
    return Kind(lambda entry: whole.read(entry) if entry.named() else None, whole.schema, whole.keys)


def built(keys: Mapping[str, Setting], build: Callable[[Values, Entry], T]) -> Kind[T]:
    """Returns the kind of a map with these keys, whose value `build` makes from theirs."""
    return Kind(lambda entry: build(read_keys(keys, entry), entry), schema_of(keys), keys)


def list_of(kind: Kind[T]) -> Kind[tuple[T, ...]]:
    """Returns the kind of a list, for which a lone value may stand."""

    def read(entry: Entry) -> tuple[T, ...] | None:
        return tuple(_filled(kind, item) for item in entry.items()) if entry.node else None

    schema = {"anyOf": [kind.schema, {"type": ["array", "null"], "items": kind.schema}]}
    return Kind(read, schema, kind.keys, is_list=True)


def map_of(kind: Kind[T]) -> Kind[dict[str, T]]:
    """Returns the kind of a map whose keys the operator chooses. They stay as typed, with their case and dots."""

    def read(entry: Entry) -> dict[str, T] | None:
        return {name: _filled(kind, value) for name, value in entry.named().items()} or None

    return Kind(read, {"type": ["object", "null"], "additionalProperties": kind.schema})


def _filled(kind: Kind[T], entry: Entry) -> T:
    if (value := kind.read(entry)) is None:
        raise entry.error(f"`{entry.key}` has an empty value.", "Fill it in, or take it out.")
    return value


TEXT: Kind[str] = Kind(lambda entry: entry.text() or None, {"type": ["string", "number", "null"]}).defined_as("text")
NAMES = list_of(Kind(Entry.text, TEXT.schema)).defined_as("names")
SECRET = Kind(lambda entry: entry.secret() if entry.node else None, TEXT.schema)


def parsed(parse: Callable[[str], T | None], cure: str, *schemas: Schema) -> Kind[T]:
    """Returns the kind of a text that `parse` reads, or refuses with None or `ValueError`."""

    def convert(text: str, entry: Entry) -> T:
        with suppress(ValueError):
            if (value := parse(text)) is not None:
                return value
        raise entry.error(f"`{entry.key}` is `{text}`.", cure)

    return Kind(TEXT.then(convert).read, {"anyOf": [*schemas, _VARIABLE]} if schemas else TEXT.schema)


FLAG = parsed(
    lambda text: text.casefold() in YES if text.casefold() in YES | NO else None,
    "Write true or false.",
    {"type": ["boolean", "null"]},
    {"enum": sorted(YES | NO)},
).defined_as("flag")

NUMBER = parsed(
    lambda text: Decimal(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else None,
    "Write a number such as 250 or 19.99, with no sign between the thousands.",
    {"type": ["number", "string", "null"], "pattern": r"^-?[0-9]+(\.[0-9]+)?$"},
)
"""It is exactly what was typed, with no rounding."""

COUNT = parsed(
    lambda text: int(text) if re.fullmatch(r"[0-9]{1,9}", text) and int(text) > 0 else None,
    "Write a whole number, 1 or more.",
    {"type": ["integer", "string", "null"], "minimum": 1, "pattern": "^0*[1-9][0-9]*$"},
).defined_as("count")


def duration(*, zero: bool = False) -> Kind[timedelta]:
    """Returns the kind of a length of time, in whole milliseconds."""

    def parse(text: str) -> timedelta | None:
        length = parse_duration(text)
        if length is None or (length < _MILLISECOND and not zero):
            return None
        return length // _MILLISECOND * _MILLISECOND

    schema = {"type": ["string", "null"], "pattern": r"^(\d+(\.\d+)? *[wdhmsWDHMS][a-zA-Z]* *)+$"}
    return parsed(parse, "Write a duration such as 30s, 15m, 4h or 2d.", schema, {"const": 0}).defined_as("duration")


def choice(words: Collection[str], *, or_channel: bool = False) -> Kind[str]:
    """Returns the kind of one of these words, in any spelling."""

    def convert(text: str, entry: Entry) -> str:
        if cure := entry.reading.refusal(text, words, "values", or_channel=or_channel):
            raise entry.error(f"`{entry.key}` has the unknown value `{text}`.", cure)
        return keyword(text)

    return Kind(TEXT.then(convert).read, {"enum": [*words]})


def _members(entry: Entry) -> tuple[str, ...]:
    known, people = entry.reading.names, list[str]()
    for item in entry.items():
        if (name := item.text()) not in known:
            item.note_unknown(known)
        people += known.get(name, [name])
    return tuple(dict.fromkeys(people))


MEMBERS = Kind(_members, NAMES.schema)
"""People and groups, read as the ids of the people. A name that fits nobody stays, so that no quorum shrinks."""
