"""Declaring a setting once, on the dataclass field that holds it. The reader, the schema and the template follow.

    patience: timedelta | None = setting(duration(), None, "How long to wait.", "4h")

`kinds.py` has the kinds of value. A rule that spans several keys is plain code beside their dataclass.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import MISSING, field, fields
from datetime import timedelta
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar, cast

from gateway.core.settings.entry import Entry

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Schema: TypeAlias = dict[str, Any]
Values: TypeAlias = dict[str, Any]
"""What a map's keys were read as, by field. A key that is left out or empty is not in it."""
NO_DEFAULT: Any = MISSING
DEFINITIONS: dict[str, Schema] = {}
"""The schemas that are printed once, under `$defs`."""


class Kind(NamedTuple, Generic[T_co]):
    """A type of value with its bounds: how it is read, and how the JSON Schema says the same."""

    read: Callable[[Entry], T_co | None]
    """It raises `SettingsError`, and returns None to leave the default."""
    schema: Schema
    keys: Mapping[str, Setting] | None = None
    """Those of a section, or of each item in a list of sections."""
    is_list: bool = False

    def then(self, convert: Callable[[T_co, Entry], T | None]) -> Kind[T]:
        """Returns a kind that also checks or converts each value that this one reads."""

        def read(entry: Entry) -> T | None:
            value = self.read(entry)
            return None if value is None else convert(value, entry)

        return Kind(read, self.schema, self.keys, self.is_list)

    def defined_as(self, name: str) -> Kind[T_co]:
        DEFINITIONS[name] = self.schema
        return self._replace(schema={"$ref": f"#/$defs/{name}"})


class Setting(NamedTuple):
    """All that is declared about one key."""

    kind: Kind[object]
    help: str
    sample: str = ""
    """YAML for the template. Without it, the template shows the default or the section's own keys."""
    required: str = ""
    """The cure for leaving it out, if that is an error."""
    apart: tuple[str, ...] | None = None
    """For a sample that cannot stand beside the others of its list: the lines that start the item which shows it."""
    default: object = None
    field: str = ""

    @property
    def written_default(self) -> str | int | None:
        """The default as the file would have it, if it is a single value."""
        if isinstance(self.default, timedelta):
            seconds = int(self.default.total_seconds())
            units = ((86400, "d"), (3600, "h"), (60, "m"), (1, "s"))
            return next(f"{seconds // size}{unit}" for size, unit in units if seconds % size == 0)
        if isinstance(self.default, str | Path):
            return str(self.default) or None
        return self.default if isinstance(self.default, int) else None


def setting(
    kind: Kind[T],
    default: T,
    help: str,
    sample: str = "",
    *,
    key: str = "",
    required: str = "",
    apart: tuple[str, ...] | None = None,
) -> T:
    """Returns a dataclass field that is read from the settings. Its key is the field's name unless `key` is given."""
    metadata = {"key": key, "setting": Setting(kind, help, sample, required, apart, default)}
    if isinstance(default, dict):
        return cast(T, field(default_factory=default.copy, metadata=metadata))
    return field(default=default, metadata=metadata)


def keys_of(holder: type[Any]) -> dict[str, Setting]:
    """Returns the settings that a dataclass declares, by key, in the order in which they are read and shown."""
    declared = [(held.name, held.metadata) for held in fields(holder) if held.metadata]
    return {about["key"] or name: about["setting"]._replace(field=name) for name, about in declared}


def read_keys(keys: Mapping[str, Setting], entry: Entry, *, or_channel: bool = False) -> Values:
    """Reads a map that may have only these keys, or with `or_channel` also the names of channels."""
    given = entry.keyed(keys, or_channel=or_channel)
    values = {}
    for key, declared in keys.items():
        if key in given and (value := declared.kind.read(given[key])) is not None:
            values[declared.field or key] = value
        if declared.required and values.get(declared.field or key, ()) == ():
            raise entry.error(f"There is no `{key}` in {entry.what}.", declared.required)
    return values


def schema_of(keys: Mapping[str, Setting]) -> Schema:
    properties = {}
    for key, declared in keys.items():
        properties[key] = declared.kind.schema | {"description": declared.help}
        if declared.written_default is not None:
            properties[key]["default"] = declared.written_default
    schema = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
    required = [key for key, declared in keys.items() if declared.required]
    return schema | {"required": required} if required else schema
