"""The key of a request within its engagement: a gate's id, or the hash of a call's id.

Records, links, the ledger and addresses store a key as its `name`. `key_named` reads one back.
"""

from __future__ import annotations

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

HASH_CHARS = 32
CALL_HASH = re.compile(f"[0-9a-f]{{{HASH_CHARS}}}")
_CALL_PREFIX = ".hitl-call-"
"""No gate can have an id that starts with `.hitl`."""
_LAST_NAME = chr(0x10FFFF) * 2


@dataclass(frozen=True, slots=True)
class GateKey:
    name: str

    ASK_AGAIN: ClassVar[str] = "Ask again with `hitl request`."
    WHERE_IT_STANDS: ClassVar[str] = "See `hitl check` for where it stands."

    @property
    def file_id(self) -> str:
        return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", self.name))


@dataclass(frozen=True, slots=True)
class CallKey:
    hash: str

    ASK_AGAIN: ClassVar[str] = "Ask again with `hitl permit`, under a new id."
    WHERE_IT_STANDS: ClassVar[str] = "See `hitl permit --no-take` for where it stands."

    @classmethod
    def of(cls, call_id: str) -> CallKey:
        """Hash the id, so that any two ids have two files, also on a disk that ignores case."""
        return cls(hashlib.sha256(call_id.encode(errors="replace")).hexdigest()[:HASH_CHARS])

    @property
    def name(self) -> str:
        return _CALL_PREFIX + self.hash

    @property
    def file_id(self) -> str:
        return self.hash


Key: TypeAlias = GateKey | CallKey


def key_named(name: str) -> Key:
    if name.startswith(_CALL_PREFIX) and CALL_HASH.fullmatch(name, len(_CALL_PREFIX)):
        return CallKey(name.removeprefix(_CALL_PREFIX))
    return GateKey(name)


def file_id(name: str) -> str:
    """Return what the files of the gate or call with this name are called."""
    return key_named(name).file_id


def file_key(name: str) -> str:
    """Return a text that is equal for gates that would share a file on a case-blind disk."""
    return file_id(name).casefold()


@dataclass(frozen=True, slots=True)
class Scope:
    """What is read and reconciled in one go: all of an engagement's gates, or one of its calls."""

    slug: str
    call: CallKey | None = None

    @classmethod
    def holding(cls, slug: str, name: str) -> Scope:
        """Return the scope that has the gate or call with this name."""
        key = key_named(name)
        return cls(slug, key if isinstance(key, CallKey) else None)

    @property
    def name_ranges(self) -> list[tuple[str, str]]:
        """The first and the last of each run of names in this scope, for an index to go by."""
        if self.call:
            return [(self.call.name, self.call.name)]
        return [("", _CALL_PREFIX), (f"{_CALL_PREFIX}g", _LAST_NAME)]


EVERY_NAME = ("", _LAST_NAME)
