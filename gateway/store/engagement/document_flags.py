"""What an artifact holds out of sight, found once for each version of it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from posixpath import splitext

from gateway.core.errors import Problem
from gateway.core.request.model import Artifact
from gateway.documents.flags import Flag

_MOST_ENTRIES = 5000
_UNREAD = (".doc", ".dot", ".rtf", ".odt", ".ppt", ".pps", ".odp", ".xlsb")
"""These can hold notes and comments too, and no reader can say whether they do."""
_known: dict[tuple[str, str], frozenset[Flag] | str] = {}
"""By hash and suffix: the flags, or why they cannot be had."""


def flags_of(artifact: Artifact, read: Callable[[str, int], bytes]) -> frozenset[Flag] | Problem:
    key = artifact.sha256, splitext(artifact.path)[1].lower()
    found = _known[key] if key in _known else _find(artifact, read, key)
    if isinstance(found, str):
        return Problem(
            f"{artifact.path} cannot be checked for hidden content. {found}", "Save it anew as docx, xlsx, pptx or PDF."
        )
    return found


def _find(artifact: Artifact, read: Callable[[str, int], bytes], key: tuple[str, str]) -> frozenset[Flag] | str:
    # Most checks never get here, and have to start fast.
    from gateway.documents.child import file_flags
    from gateway.documents.errors import Unreadable
    from gateway.documents.registry import format_of

    if format_of(artifact.path) is None:
        return "This kind of file is not read." if key[1] in _UNREAD else frozenset()
    if hashlib.sha256(content := read(artifact.path, artifact.size)).hexdigest() != artifact.sha256:
        return "It is still changing."
    found: frozenset[Flag] | str
    try:
        found = file_flags(artifact.path, content)
    except Unreadable as error:
        if error.reason == "interrupted":
            return str(error)
        found = str(error)
    if len(_known) > _MOST_ENTRIES:
        _known.clear()
    _known[key] = found
    return found
