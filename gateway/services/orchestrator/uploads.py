"""Putting an orchestrator's files into an engagement, and nowhere else."""

from __future__ import annotations

import hashlib
import os
import stat
import unicodedata
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path

from gateway.core.request.model import Artifact
from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.store.engagement.folder import OWN, Folder
from gateway.store.files import TEMP_PREFIX, where_supported, write_atomic

MAX_FILES = 500
MAX_BYTES = 32 * 2**20
_NAME_BYTES = 255
_PATH_BYTES = 512


class TooLarge(HitlError):
    """More than one request may carry."""


def _folded(path: str) -> str:
    """Equal for names that a Mac's disk takes for the same."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", path).casefold())


def check_sizes(sizes: Mapping[str, int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_BYTES:
        message = f"One request can carry {MAX_FILES} files and {MAX_BYTES // 2**20} MiB."
        raise TooLarge(message, "Send an extract, or copy the files to the engagement and list them as `artifacts`.")


def check_names(settings: Settings, slug: str, files: Mapping[str, bytes]) -> None:
    """All that can be refused without looking at the disk."""
    check_sizes({path: len(data) for path, data in files.items()})
    seen: dict[str, str] = {}
    for path in files:
        _check_name(settings, slug, path)
        if (other := seen.setdefault(_folded(path), path)) != path:
            raise HitlError(f"`{other}` and `{path}` are one file on some disks.", "Rename one.")
    for folded, path in seen.items():
        if parent := next((seen[str(path)] for path in Path(folded).parents if str(path) in seen), None):
            raise HitlError(f"`{parent}` cannot be both a file and the folder of `{path}`.", "Rename one.")


def _check_name(settings: Settings, slug: str, path: str) -> None:
    def refuse(why: str, cure: str) -> HitlError:
        return HitlError(f"The file {path[:200]!r} cannot be uploaded: {why}.", cure)

    steps = path.split("/")
    if not path.isprintable() or "\\" in path or any(step != step.strip() for step in steps):
        raise refuse("its name is not plain text", "Leave out backslashes, control characters and outer spaces.")
    tops = (f"engagements/{slug}/", f"{settings.engagements.name}/{slug}/")
    if {"", ".", ".."} & set(steps) or f"{path}/".startswith(tops):
        raise refuse("it is not a path from the engagement's folder", "Write one such as assets/plan.md.")
    # Other programs act on what they find in .git, .claude and their like.
    if any(_folded(step).startswith(".") for step in steps):
        raise refuse("it is hidden", "Use names that do not start with a dot.")
    if len(path.encode()) > _PATH_BYTES or any(len(step.encode()) > _NAME_BYTES for step in steps):
        raise refuse("its name is too long", f"Use {_NAME_BYTES} bytes for a name, and {_PATH_BYTES} for the path.")
    top = _folded(steps[0])
    if top in (OWN, "manifest.yaml", "manifest.yml") or fnmatchcase(top, _folded(settings.layout.file)):
        raise refuse("that name is kept for the manifest or the gateway's records", "Put it under assets/.")
    target = _folded(os.path.realpath(settings.engagements / slug / path)) + "/"
    for own in filter(None, (settings.state_dir, settings.file)):
        if target.startswith(_folded(os.path.realpath(own)) + "/"):
            raise refuse("that place is the gateway's own", "Choose another.")


def put(folder: Folder, files: Mapping[str, bytes]) -> bool:
    """Write those that differ, and say whether any did. The caller has checked the names and holds the lock."""
    modes = {path: _mode_of(folder, path) for path in files}
    differing = [path for path, data in files.items() if modes[path] is None or not _holds(folder, path, data)]
    with ExitStack() as stack:
        # All are on disk before the first is moved, so that a full disk changes nothing.
        staged = {path: folder.path / (TEMP_PREFIX + os.urandom(8).hex()) for path in differing}
        for path, temp in staged.items():
            stack.callback(temp.unlink, missing_ok=True)
            write_atomic(temp, files[path], mode=modes[path], durable=False)
        # Plain syncs, and one for each folder: the lock is held, and a Mac's full sync of 500 files takes seconds.
        for temp in staged.values():
            with temp.open("rb") as file:
                os.fsync(file.fileno())
        for parent, paths in groupby(sorted(staged, key=os.path.dirname), key=os.path.dirname):
            _move(folder.path, parent, {os.path.basename(path): staged[path] for path in paths})
    return bool(differing)


def _mode_of(folder: Folder, path: str) -> int | None:
    """None for a new file. Refuses one that something else is in the way of."""
    steps = path.split("/")
    for depth in range(1, len(steps) + 1):
        here = "/".join(steps[:depth])
        try:
            mode = os.lstat(folder.path / here).st_mode
        except FileNotFoundError:
            return None
        if stat.S_ISLNK(mode):
            raise HitlError(f"`{here}` is a symlink, and is never written through.", "Upload to another path.")
        if not (stat.S_ISREG if here == path else stat.S_ISDIR)(mode):
            kind = "a regular file" if here == path else "a folder"
            raise HitlError(f"`{path}` cannot be written, since `{here}` is not {kind}.", "Upload to another path.")
    return stat.S_IMODE(mode) & 0o777


def _holds(folder: Folder, path: str, data: bytes) -> bool:
    found = folder.artifact(path)
    return isinstance(found, Artifact) and found.sha256 == hashlib.sha256(data).hexdigest()


def _move(top: Path, parent: str, temps: Mapping[str, Path]) -> None:
    """By descriptors, so that a folder swapped for a symlink since the check is still not followed."""
    with ExitStack() as stack:
        fd = os.open(top, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, fd)
        for step in filter(None, parent.split("/")):
            with suppress(FileExistsError):
                os.mkdir(step, dir_fd=fd)
                _sync(fd)
            fd = os.open(step, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=fd)
            stack.callback(os.close, fd)
        for name, temp in temps.items():
            os.replace(temp, name, dst_dir_fd=fd)
        _sync(fd)


def _sync(folder: int) -> None:
    with where_supported():
        os.fsync(folder)
