"""Strict reading of one mapping of the settings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from gateway.core.settings.model import Value
from gateway.core.times import parse_duration
from gateway.errors import HitlError
from gateway.text import keyword, suggestion
from gateway.yamldoc import Map, Node, Scalar
from gateway.yamldoc.lookup import NO, YES, Keys, items_of, present

VARIABLE = re.compile(r"\$\{(\w+)\}")


class SettingsError(HitlError):
    pass


@dataclass(frozen=True)
class Environment:
    variables: Mapping[str, str]
    serving: bool
    """Only a process that serves or sends needs the variables behind secrets and addresses."""

    def text(self, node: Node, what: str, *, only_to_serve: bool = False) -> str:
        if not isinstance(node, Scalar):
            cure = 'Write one value; put it in quotes if it starts with `{`, `[` or `*`, such as "${NAME}".'
            raise SettingsError(f"`{what}` must be a single value.", cure, line=node.line)
        for name in VARIABLE.findall(node.text):
            if not self.variables.get(name):
                if only_to_serve and not self.serving:
                    return ""
                also = ", or put it in secrets.env in the state folder" if only_to_serve else ""
                raise SettingsError(
                    f"`{what}` reads the environment variable {name}, which is not set.",
                    f"Export {name} first{also}.",
                    line=node.line,
                )
        return "" if node.is_null else VARIABLE.sub(lambda match: self.variables[match[1]], node.text).strip()


@dataclass(frozen=True)
class Either(Collection[str]):
    """Names from both. `second` may be slow to list, so it is asked only about a name that `first` lacks."""

    first: Collection[str]
    second: Collection[str]

    def __contains__(self, name: object) -> bool:
        return name in self.first or name in self.second

    def __iter__(self) -> Iterator[str]:
        return iter((*self.first, *self.second))

    def __len__(self) -> int:
        return len(self.first) + len(self.second)


class StrictMap:
    """A mapping whose keys must be among `known`; with None, the keys are names of the operator's choosing."""

    def __init__(self, node: Node | None, what: str, known: Collection[str] | None, env: Environment) -> None:
        node = present(node)
        if node is not None and not isinstance(node, Map):
            raise SettingsError(f"{what} must be a map.", "Write `key: value` lines under it.", line=node.line)
        self.map = node or Map({}, {}, 1)
        self.env = env
        self._keys = Keys(node)
        for key, line in self.map.key_lines.items():
            if known is not None and keyword(key) not in known:
                raise SettingsError(f"Unknown key `{key}` in {what}.", suggestion(key, known, "keys"), line=line)

    def node(self, key: str) -> Node | None:
        return self._keys.node(key)

    def error(self, key: str, message: str, cure: str) -> SettingsError:
        return SettingsError(message, cure, line=(self.node(key) or self.map).line)

    def table(self, key: str, known: Collection[str] | None = None) -> StrictMap:
        return StrictMap(self.node(key), f"`{key}`", known, self.env)

    def tables(self, key: str, known: Collection[str] | None) -> list[StrictMap]:
        return [StrictMap(item, f"an item of `{key}`", known, self.env) for item in items_of(self.node(key))]

    def text(self, key: str, *, only_to_serve: bool = False) -> str:
        node = self.node(key)
        return self.env.text(node, key, only_to_serve=only_to_serve) if node else ""

    def value(self, key: str) -> Value:
        """An address or a secret."""
        node = self.node(key)
        written = node.text.strip() if isinstance(node, Scalar) and not node.is_null else ""
        return Value(self.text(key, only_to_serve=True), (node or self.map).line, written)

    def values(self, key: str) -> list[Value]:
        return [Value(self.env.text(item, key), item.line) for item in items_of(self.node(key))]

    def words(self, key: str, known: Collection[str] | None) -> tuple[str, ...]:
        for value in self.values(key):
            if known is not None and keyword(value.text) not in known:
                cure = suggestion(value.text, known, "values")
                raise SettingsError(f"`{key}` has the unknown value `{value.text}`.", cure, line=value.line)
        return tuple(keyword(value.text) for value in self.values(key))

    def flag(self, key: str, default: bool = False) -> bool:
        word = self.text(key).casefold()
        if word and word not in YES | NO:
            raise self.error(key, f"`{key}` is `{word}`.", "Write true or false.")
        return word in YES if word else default

    def count(self, key: str, default: int) -> int:
        text = self.text(key)
        if text and not (re.fullmatch(r"[0-9]{1,9}", text) and int(text) > 0):
            raise self.error(key, f"`{key}` is `{text}`.", "Write a whole number, 1 or more.")
        return int(text) if text else default

    def duration(self, key: str, *, zero: bool = False) -> timedelta | None:
        if not (text := self.text(key)):
            return None
        duration = parse_duration(text)
        if duration is None or (duration < timedelta(milliseconds=1) and not zero):
            raise self.error(key, f"`{key}` is `{text}`.", "Write a duration such as 30s, 15m, 4h or 2d.")
        return timedelta(milliseconds=duration // timedelta(milliseconds=1))
