"""One value of the settings file, with its place, and what the whole reading shares."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from gateway.errors import HitlError, Problem
from gateway.text import keyword, suggestion
from gateway.yamldoc import Map, Node, Scalar
from gateway.yamldoc.lookup import Keys, items_of, present, text_of

VARIABLE = re.compile(r"\$\{(\w+)\}")


class SettingsError(HitlError):
    pass


@dataclass(frozen=True, slots=True)
class Value:
    """Text that someone else checks, with its line. It may be a secret."""

    text: str = field(repr=False)
    line: int | None = field(default=None, compare=False)
    written: str = field(default="", compare=False, repr=False)
    """As the file has it, with each `${NAME}` left in."""


class Reading:
    """What one reading of the file is given, and what its earlier keys tell the later ones."""

    def __init__(self, variables: Mapping[str, str], channels: Collection[str] | None, *, serving: bool) -> None:
        self.variables = variables
        self.channels = channels
        self.serving = serving
        self.names: dict[str, tuple[str, ...]] = {}
        """Every name that a policy may use, with the people behind it."""
        self.unknown_names: list[Problem] = []
        self.passkey_owners: dict[str | bytes, str] = {}

    def refusal(self, word: str, known: Collection[str], what: str, *, or_channel: bool) -> str | None:
        """Returns the cure for a word that is not known. Channels are slow to list, so they are asked last."""
        channels = self.channels if or_channel else ()
        if keyword(word) in known or channels is None or keyword(word) in channels:
            return None
        return suggestion(word, (*known, *channels), what)


class Entry:
    """A key with its value, or an item of a list. `node` is None where the value is left empty."""

    def __init__(self, key: str, node: Node | None, line: int, reading: Reading, what: str = "") -> None:
        self.key = key
        self.node = present(node)
        self.key_line = line
        self.line = self.node.line if self.node else line
        self.reading = reading
        self.what = what or f"`{key}`"

    def error(self, message: str, cure: str) -> SettingsError:
        return SettingsError(message, cure, line=self.line)

    def note_unknown(self, among: Collection[str]) -> None:
        """Notes that this name fits nobody, which is a warning and no error."""
        message = f"`{self.key}` names `{self.text()}`, who is not in `people`."
        cure = f"{suggestion(self.text(), among, 'people')} If they have left, take the name out."
        self.reading.unknown_names.append(Problem(message, cure, line=self.line))

    def text(self, *, only_to_serve: bool = False) -> str:
        """Returns the value with each `${NAME}` filled in. Only a process that serves needs those `only_to_serve`."""
        if self.node is None:
            return ""
        if not isinstance(self.node, Scalar):
            cure = 'Write one value; put it in quotes if it starts with `{`, `[` or `*`, such as "${NAME}".'
            raise self.error(f"`{self.key}` must be a single value.", cure)
        variables = self.reading.variables
        for name in VARIABLE.findall(self.node.text):
            if not variables.get(name):
                if only_to_serve and not self.reading.serving:
                    return ""
                also = ", or put it in secrets.env in the state folder" if only_to_serve else ""
                message = f"`{self.key}` reads the environment variable {name}, which is not set."
                raise self.error(message, f"Export {name} first{also}.")
        return VARIABLE.sub(lambda match: variables[match[1]], self.node.text).strip()

    def secret(self) -> Value:
        """Returns an address or a secret, whose variable need not be set for a command that does not send."""
        return Value(self.text(only_to_serve=True), self.line, text_of(self.node))

    def items(self) -> list[Entry]:
        """Returns a list's items. A lone value counts as a list of one."""
        what = f"an item of `{self.key}`"
        return [Entry(self.key, item, item.line, self.reading, what) for item in items_of(self.node)]

    def named(self) -> dict[str, Entry]:
        """Returns a map's entries by their keys as typed, for keys of the operator's choosing."""
        if self.node is None:
            return {}
        if not isinstance(self.node, Map):
            raise self.error(f"{self.what} must be a map.", "Write `key: value` lines under it.")
        lines = self.node.key_lines
        return {key: Entry(key, node, lines[key], self.reading) for key, node in self.node.entries.items()}

    def keyed(self, known: Collection[str] | None, *, or_channel: bool = False) -> dict[str, Entry]:
        """Returns a map's entries by keyword, and refuses a key that is not `known` or is spelt in two ways."""
        spellings = Keys(self.node)
        entries = {}
        for key, entry in self.named().items():
            if known is not None and (cure := self.reading.refusal(key, known, "keys", or_channel=or_channel)):
                raise SettingsError(f"Unknown key `{key}` in {self.what}.", cure, line=entry.key_line)
            spellings.key(key)  # It raises for a second spelling.
            entries[keyword(key)] = entry
        return entries

    def __getitem__(self, key: str) -> Entry:
        """Returns the entry under a key of this map. One that is left out is empty, at the map's line."""
        return Entry(key, Keys(self.node).node(key), self.line, self.reading)
