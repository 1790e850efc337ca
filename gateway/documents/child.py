"""Runs a reader in a child process, within limits on memory and time. It is light to import."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from gateway.documents import limits
from gateway.documents.errors import Unreadable
from gateway.documents.flags import FLAGS, Flag
from gateway.documents.registry import Format, format_of
from gateway.documents.worker import DOCUMENT

if TYPE_CHECKING:
    from gateway.documents.model import Document

_NAME = re.compile(r"[a-z0-9_-]{1,80}")
_INHERITED = (
    "PATH",
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "PYTHONHOME",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONPYCACHEPREFIX",
)
_running: set[int] = set()


def file_flags(path: str, content: bytes) -> frozenset[Flag]:
    """The flags of any file. One that is no document has none, and starts no process.

    Raises `Unreadable` if they can't be known, which is not the same as having none.
    """
    if not content or (format_ := format_of(path)) is None:
        return frozenset()
    try:
        found = _run("flags", format_, content, seconds=limits.FLAG_SECONDS)
    except Unreadable as error:
        if error.reason != "password":
            raise
        return frozenset(("password",))
    return frozenset(flag for flag in FLAGS if flag in found)


def convert(format_: Format, content: bytes) -> Mapping[str, bytes]:
    """The document, for `document_in`, and its pictures by digest. Raises `Unreadable`."""
    check_readable(format_, len(content))
    return _run("read", format_, content, seconds=limits.SECONDS)


def draw(format_: Format, content: bytes, index: int) -> Mapping[str, bytes]:
    """Pictures by `page_name`. Raises `Unreadable`."""
    memory = limits.MEMORY_WITH_PROGRAM if format_.programs else limits.MEMORY
    return _run("draw", format_, content, seconds=limits.SECONDS, index=index, memory=memory)


def check_readable(format_: Format, size: int) -> None:
    if not format_.installed:
        raise Unreadable("not_installed")
    if size > limits.FILE_BYTES:
        raise Unreadable("too_big", f"This file is too big to show here: the limit is {limits.FILE_BYTES // 10**6} MB.")


def document_in(files: Mapping[str, bytes]) -> Document:
    import msgspec

    from gateway.documents.model import Document

    try:
        return msgspec.msgpack.decode(files[DOCUMENT], type=Document)
    except (msgspec.DecodeError, RecursionError, KeyError):
        raise Unreadable("damaged") from None


def end_all() -> None:
    """For a process that is about to stop."""
    for pid in list(_running):
        _end(pid)


def _run(
    job: Literal["read", "flags", "draw"],
    format_: Format,
    content: bytes,
    *,
    seconds: int,
    index: int = 0,
    memory: int = limits.MEMORY,
) -> dict[str, bytes]:
    command = [
        sys.executable,
        "-m",
        "gateway.documents.worker",
        job,
        format_.reader,
        *map(str, (index, memory, seconds)),
    ]
    # The gateway's own environment holds its channels' secrets.
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    try:
        with (
            tempfile.TemporaryDirectory(prefix="hitl-reader-", ignore_cleanup_errors=True) as scratch,
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=scratch,
                env={**environment, "HOME": scratch, "TMPDIR": scratch},
                start_new_session=True,
            ) as process,
        ):
            _running.add(process.pid)
            try:
                answer, _ = process.communicate(content, timeout=seconds)
            finally:
                _running.discard(process.pid)
                _end(process.pid)
    except subprocess.TimeoutExpired:
        raise Unreadable("too_slow") from None
    except OSError:
        raise Unreadable("interrupted") from None
    if process.returncode:
        raise Unreadable("interrupted" if -process.returncode in (signal.SIGKILL, signal.SIGTERM) else "damaged")
    return _files(answer)


def _end(pid: int) -> None:
    """The child, and any program that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _files(answer: bytes) -> dict[str, bytes]:
    """The names become file names, and a hostile document may have had a hand in them."""
    line, _, rest = answer.partition(b"\n")
    files, at = {}, 0
    try:
        head = json.loads(line)
        if "reason" in head:
            raise Unreadable(head["reason"], str(head["sentence"]))
        for name, size in head["files"].items():
            if not _NAME.fullmatch(name):
                raise ValueError(name)
            files[name], at = rest[at : at + size], at + size
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Unreadable("damaged") from None
    return files
