"""What an artifact holds out of sight, found once for each version of it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from posixpath import splitext

from gateway.core.request.artifacts import NotYetChecked
from gateway.core.request.model import Artifact
from gateway.documents.flags import Flag
from gateway.errors import Problem

_MOST_ENTRIES = 5000
_UNREAD = (".doc", ".dot", ".rtf", ".odt", ".ppt", ".pps", ".odp", ".xlsb")
"""These can hold notes and comments too, and no reader can say whether they do."""
_known: dict[tuple[str, str], frozenset[Flag] | str] = {}
"""By hash and suffix: the flags, or why they cannot be had."""


def flags_of(artifact: Artifact, read: Callable[[str, int], bytes]) -> frozenset[Flag] | Problem:
    key = artifact.sha256, splitext(artifact.path)[1].lower()
    unknown = f"{artifact.path} cannot be checked for hidden content."
    try:
        found = _known[key] if key in _known else _find(artifact, read, key[1])
    except _TryAgain as error:
        return NotYetChecked(f"{unknown} {error}", "Check again in a moment.")
    if len(_known) > _MOST_ENTRIES:
        _known.clear()
    _known[key] = found
    return (
        Problem(f"{unknown} {found}", "Save it anew as docx, xlsx, pptx or PDF.") if isinstance(found, str) else found
    )


class _TryAgain(Exception):
    """The flags are not known for a reason that will pass."""


def _find(artifact: Artifact, read: Callable[[str, int], bytes], suffix: str) -> frozenset[Flag] | str:
    # Most checks never get here, and have to start fast.
    from gateway.documents.errors import Unreadable
    from gateway.documents.markdown.flags import markdown_flags
    from gateway.documents.registry import MARKDOWN_SUFFIXES, format_of

    if suffix not in MARKDOWN_SUFFIXES and format_of(artifact.path) is None:
        return "This kind of file is not read." if suffix in _UNREAD else frozenset()
    if hashlib.sha256(content := read(artifact.path, artifact.size)).hexdigest() != artifact.sha256:
        raise _TryAgain("It is still changing.")
    if suffix in MARKDOWN_SUFFIXES:
        return markdown_flags(content)

    from gateway.documents.child import file_flags

    try:
        return file_flags(artifact.path, content)
    except Unreadable as error:
        if error.reason == "interrupted":
            raise _TryAgain(str(error)) from None
        return str(error)
