"""A call's name, which goes wherever a gate's id does. No gate can have one that starts with `.hitl`."""

from __future__ import annotations

import hashlib
import re
import unicodedata

PREFIX = ".hitl-call-"
KEY_CHARS = 32
KEY = re.compile(f"[0-9a-f]{{{KEY_CHARS}}}")


def name_of(call_id: str) -> str:
    """A hash, so that any two ids have two files, also on a disk that ignores case."""
    return PREFIX + hashlib.sha256(call_id.encode(errors="replace")).hexdigest()[:KEY_CHARS]


def is_call(name: str) -> bool:
    return name.startswith(PREFIX) and KEY.fullmatch(name, len(PREFIX)) is not None


def key_of(name: str) -> str:
    """What the call's files are named by."""
    return name.removeprefix(PREFIX)


def scope_of(gate: str) -> str:
    """What is read together with it: a call stands alone, and a gate goes with its engagement, which is ""."""
    return gate if is_call(gate) else ""


def unit_of(slug: str, gate: str) -> str:
    """What is reconciled in one go: `slug` for an engagement's gates, and `slug/name` for one call."""
    return f"{slug}/{gate}" if is_call(gate) else slug


def ranges_of(scope: str | None) -> list[tuple[str, str]]:
    """The first and last of each run of names in a scope, for an index to go by. None is every scope."""
    last = chr(0x10FFFF) * 2
    if scope is None:
        return [("", last)]
    return [(scope, scope)] if scope else [("", PREFIX), (f"{PREFIX}g", last)]


def file_id(gate: str) -> str:
    """The gate's name on disk."""
    if is_call(gate):
        return key_of(gate)
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", gate))


def file_key(gate: str) -> str:
    """Equal for gates that would share a file on a case-blind disk."""
    return file_id(gate).casefold()
