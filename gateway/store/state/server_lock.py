"""One gateway to a folder: a second would message everyone again."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.store.state.signing_keys import prepare_state

FILE_NAME = "server.lock"


@contextmanager
def hold_server_lock(settings: Settings) -> Iterator[Path]:
    """Hold the state folder and the engagements folder. The locks end with the process."""
    prepare_state(settings.state_dir)
    note = settings.state_dir / FILE_NAME
    with ExitStack() as stack:
        for path, flags in ((note, os.O_RDWR | os.O_CREAT), (settings.engagements, os.O_RDONLY)):
            fd = os.open(path, flags, 0o644)
            stack.callback(os.close, fd)
            if not _lock(fd):
                first = note.read_text(errors="replace").strip() if path == note else _holder(fd)
                message = f"Another gateway is already serving this folder: {first or 'it is just starting'}."
                raise HitlError(message, "Use that one, or stop it first.", file=str(settings.engagements))
        yield note


def _lock(fd: int) -> bool:
    """A command that asks whether a gateway is running holds the lock for an instant."""
    for _ in range(10):
        with suppress(BlockingIOError):
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(0.02)
    return False


def note_address(note: Path, settings: Settings) -> None:
    """`running_at` takes the address from the note's last word."""
    who = f"process {os.getpid()} on {os.uname().nodename}"
    note.write_bytes(os.fsencode(f"{who}, serving {os.path.realpath(settings.engagements)}, at {settings.url}\n"))


def last_served(state_dir: Path) -> Path | None:
    """Returns the folder of engagements that the last gateway with this state folder served."""
    try:
        note = os.fsdecode((state_dir / FILE_NAME).read_bytes())
    except OSError:
        return None
    folder = note.partition(", serving ")[2].rpartition(", at ")[0]
    return Path(folder) if folder else None


def running_at(state_dir: Path) -> str | None:
    """The address that the gateway which holds this state folder started with, if one runs."""
    try:
        with (state_dir / FILE_NAME).open(errors="replace") as note:
            try:
                fcntl.flock(note, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return note.read().strip().rpartition(" ")[2] or None
    except FileNotFoundError:
        pass
    return None


def _holder(fd: int) -> str:
    """A gateway with another state folder left no note here, but Linux lists who holds each lock."""
    with suppress(OSError, IndexError):
        for words in map(str.split, Path("/proc/locks").read_text().splitlines()):
            if words[1] == "FLOCK" and words[5].endswith(f":{os.fstat(fd).st_ino}"):
                return f"process {words[4]}, which has another state folder"
    return "one with another state folder"
