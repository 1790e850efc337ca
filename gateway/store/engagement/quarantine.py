"""Record files that do not count as they stand: set aside by the gateway, or written under another name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gateway.core.record.chain import MAX_BYTES
from gateway.store.engagement.folder import OWN, Folder

_RECORD = re.compile(r"(?!\._)(.+)\.yaml(\.unverified-\w+)?")


def read_own(folder: Folder, name: str) -> bytes | None:
    """A file directly under `hitl/`, or None if it cannot be read."""
    with suppress(OSError):
        return folder.read(f"{OWN}/{name}", MAX_BYTES)
    return None


def record_files(folder: Folder, *, only_aside: bool = False) -> Iterator[tuple[str, bytes]]:
    """The names and bytes of the records and of those set aside, sound or not."""
    for name in folder.names(OWN):
        if (match := _RECORD.fullmatch(name)) and (match[2] or not only_aside) and (data := read_own(folder, name)):
            yield name, data


def foreign_files(folder: Folder, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Those of `names` that were set aside and were no record at all: the record's name, and the file's path."""
    for name in names:
        if (match := _RECORD.fullmatch(name)) and match[2]:
            with suppress(OSError):
                start = folder.read(f"{OWN}/{name}", 4096)
                if start.strip(b"\0 \r\n") and b"hitl-record/" not in start:
                    yield match[1], f"{OWN}/{name}"
