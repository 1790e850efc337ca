"""Record files that do not count as they stand: set aside by the gateway, or written under another name."""

from __future__ import annotations

import re
from collections.abc import Iterator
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
