"""The bytes that reviewers were shown or sent back, under `hitl/objects/<sha256>`."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from gateway.core.request.model import Artifact
from gateway.errors import HitlError
from gateway.store.engagement.folder import OBJECTS, Folder
from gateway.store.engagement.hashes import hash_file
from gateway.store.files import make_dirs, write_together


class Changed(HitlError):
    """The bytes with this hash are not to be had."""


def object_path(artifact: Artifact) -> str:
    return f"{OBJECTS}/{artifact.sha256}"


def _open_exact(folder: Folder, path: str, artifact: Artifact, *, cached: bool = False) -> BinaryIO | None:
    try:
        file = folder.open(path)
    except OSError:
        return None
    if hash_file(file, cached=cached) != artifact.sha256:
        file.close()
        return None
    file.seek(0)
    return file


def is_stored(folder: Folder, artifact: Artifact) -> bool:
    if file := _open_exact(folder, object_path(artifact), artifact, cached=folder.cached_hashes):
        file.close()
    return file is not None


def open_stored(folder: Folder, artifact: Artifact) -> BinaryIO:
    """Exactly the bytes of `artifact`. The working file stands in for a damaged copy only if it has the same hash."""
    if file := _open_exact(folder, object_path(artifact), artifact) or _open_exact(folder, artifact.path, artifact):
        return file
    raise Changed(
        f"The stored copy of {artifact.path} is missing or was altered.",
        "Restore it from version control or a backup.",
        file=object_path(artifact),
    )


def store(folder: Folder, *artifacts: Artifact) -> None:
    """Raises `Changed` if a working file no longer has its artifact's hash."""
    if not artifacts:
        return
    objects = folder.own_folder("objects")
    make_dirs(objects)
    # With none missing the folder is still synced, for those that an interrupted call left.
    missing = (artifact for artifact in artifacts if not is_stored(folder, artifact))
    write_together(objects, ((artifact.sha256, _checked_chunks(folder, artifact)) for artifact in missing))


def put(folder: Folder, *contents: bytes) -> None:
    """Store bytes that have no working file."""
    if contents:
        make_dirs(objects := folder.own_folder("objects"))
        write_together(objects, ((hashlib.sha256(data).hexdigest(), [data]) for data in contents))


def _checked_chunks(folder: Folder, artifact: Artifact) -> Iterator[bytes]:
    digest, left = hashlib.sha256(), artifact.size + 1
    with suppress(FileNotFoundError), folder.open(artifact.path) as file:
        while chunk := file.read(min(left, 2**20)):
            digest.update(chunk)
            left -= len(chunk)
            yield chunk
    if digest.hexdigest() != artifact.sha256:
        raise Changed(f"{artifact.path} changed while it was being stored.", "Try again.")
