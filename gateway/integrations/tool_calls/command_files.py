"""The files that a shell command names, so that an approval of the command is one of their bytes too."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gateway.core import limits
from gateway.core.calls.commands import FILES, TEXT_OF
from gateway.core.request.arguments import canonical_text
from gateway.core.request.secrets import has_secret_name, holds_secret

_NOTE_BYTES = 60
"""The room that is kept beside each hash, to say why its file is not shown."""


@dataclass(frozen=True)
class NamedFile:
    """One reading of a file that a command names."""

    name: str
    """Its path from the working folder."""
    fingerprint: str
    text: str | None = None
    withheld: str = ""
    """Why reviewers cannot be shown its text."""


def named_files(words: Iterable[str], folder: str) -> list[NamedFile]:
    """Read each file in the folder that is one of the words, or the value of one such as `--file=deploy.sql`."""
    root, paths = Path(os.path.realpath(folder)), {}
    for word in words:
        for candidate in (word, word.partition("=")[2] if word.startswith("-") else ""):
            path = Path(folder, candidate)
            if os.path.isfile(path) and (name := _name_within(path, folder, root)):
                paths[name] = path
    return [_read(name, path, root) for name, path in sorted(paths.items())]


def with_files(args: Mapping[str, str], files: list[NamedFile]) -> dict[str, object]:
    """Add each file's hash to a call's arguments, and its text for as long as the call has room."""
    fingerprints = {file.name: file.fingerprint for file in files}
    size = len(canonical_text({**args, FILES: fingerprints}).encode())
    room = limits.CALL_ARGUMENT_BYTES - size - _NOTE_BYTES * len(files)
    texts: dict[str, str | None] = {}
    for file in files:
        shown = {TEXT_OF + file.name: file.text}
        size = len(json.dumps(shown, ensure_ascii=False).encode())
        if file.text is not None and size <= room:
            texts |= shown
            room -= size
        else:
            fingerprints[file.name] += f" (not shown: {file.withheld or 'it is too long'})"
    return {**args, FILES: fingerprints, **texts}


def looks_like_a_secret(names: Iterable[str], content: bytes) -> bool:
    """Say whether a file has to be kept from reviewers and from the record. A symlink gives it a second name."""
    return any(has_secret_name(name) for name in names) or holds_secret(content)


def _name_within(path: Path, folder: str, root: Path) -> str | None:
    """Return the file's path from the working folder, or None if it is not in there."""
    if ".." not in path.parts and path.is_relative_to(folder):
        return str(path.relative_to(folder))
    place = path.parent.resolve() / path.name
    return str(place.relative_to(root)) if place.is_relative_to(root) else None


def _read(name: str, path: Path, root: Path) -> NamedFile:
    """Hash and show the same bytes, by reading them once."""
    try:
        with path.open("rb") as file:
            start = file.read(limits.CALL_ARGUMENT_BYTES + 1)
            digest = hashlib.sha256(start)
            while block := file.read(2**20):
                digest.update(block)
    except PermissionError:
        return NamedFile(name, "not bound", withheld="it cannot be read")
    fingerprint = f"sha256:{digest.hexdigest()}"
    if withheld := _why_withheld(path, root, start):
        return NamedFile(name, fingerprint, withheld=withheld)
    return NamedFile(name, fingerprint, start.decode())


def _why_withheld(path: Path, root: Path, content: bytes) -> str:
    target = path.resolve()
    if looks_like_a_secret((str(path), str(target)), content):
        return "it looks like a secret"
    if not target.is_relative_to(root):
        return "it is outside the working folder"
    if len(content) > limits.CALL_ARGUMENT_BYTES:
        return "it is too long"
    try:
        return "it is not text" if "\0" in content.decode() else ""
    except UnicodeDecodeError:
        return "it is not text"
