"""The files of calls, under `hitl/calls/`. Each is found by its name, so that no call costs more for the others."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from gateway.core.calls.asking import MAX_BYTES, Asking, read_asking
from gateway.core.gate.final_calls import is_settled
from gateway.core.gate.state import Filed
from gateway.core.record import chain
from gateway.core.record.chain import Record, RecordError, read_record
from gateway.core.request.key import KEY, KEY_CHARS, PREFIX, key_of
from gateway.store.engagement.folder import CALLS, Folder
from gateway.store.engagement.records import MARK_COPY, Records
from gateway.store.files import append_durably, create_exclusive, make_dirs, write_atomic

OPEN = f"{CALLS}/open"
"""Holds an empty file for each call at which the gateway has work to do. The others are never looked at."""
JOURNAL = f"{CALLS}/journal"
_LINE = KEY_CHARS + 1


class CallRecords(Records):
    """Those of one call."""

    home = CALLS

    def __init__(self, folder: Folder, state_dir: Path, trusted: frozenset[str], name: str) -> None:
        super().__init__(folder, state_dir, trusted)
        self.name, self._key = name, key_of(name)
        self.memory /= "calls"
        self._identity = self.memory / f"{self._key}.folder"
        self.asking_path = f"{CALLS}/{self._key}.json"

    def _names(self) -> list[str]:
        return [name for name in [f"{self._key}.yaml"] if self.folder.note(f"{CALLS}/{name}")]

    def _in_memory(self) -> set[str]:
        names = (f"{self._key}.yaml", f"{self._key}.restored")
        return {name for name in names if os.path.lexists(f"{self.memory}/{name}")}

    def _marks(self, filed: Iterable[Filed], in_memory: set[str]) -> Iterator[str]:
        unasked = max((one.next_round for one in filed), default=1)
        for number in count(1):
            mark = f"{self._key}.{number}"
            if self.folder.note(f"{CALLS}/taken/{mark}") or os.path.lexists(f"{self.memory}/{mark}{MARK_COPY}"):
                yield mark
            elif number >= unasked:
                return

    def _outlives_its_folder(self, copy: Record) -> bool:
        """An id stays spent until its engagement is forgotten. An approval whose mark may have been lost does not."""
        return is_settled(copy.last) or os.path.lexists(f"{self.memory}/{self._key}.{copy.last.number}{MARK_COPY}")

    def load(self, only: str | None = None) -> dict[str, Filed]:
        return {key: self._with_renamed(filed) for key, filed in super().load(only).items()}

    def _with_renamed(self, filed: Filed) -> Filed:
        """Keep the outcome of a settled call whose record names the folder as it was called before."""
        if filed.problem is None or filed.remembered:
            return filed
        with suppress(OSError, RecordError):
            record = read_record(self.folder.read(filed.path, chain.MAX_BYTES), self.trusted)
            if record.gate == self.name and (is_settled(record.last) or filed.taken):
                return replace(filed, renamed=record, hands_off=True)
        return filed

    def asking(self) -> Asking | None:
        """Raises `BadCall` or `OSError`."""
        if not self.folder.note(self.asking_path):
            return None
        return read_asking(self.folder.read(self.asking_path, MAX_BYTES), self.name)

    def ask(self, asking: Asking) -> None:
        self.attend()
        create_exclusive(self.own() / f"{self._key}.json", asking.render())

    @property
    def is_open(self) -> bool:
        return self.folder.note(f"{OPEN}/{self._key}")

    def attend(self) -> None:
        make_dirs(folder := self.own("open"))
        write_atomic(folder / self._key, b"")

    def set_open(self, wanted: bool) -> None:
        path = self.own("open") / self._key
        if not wanted:
            path.unlink(missing_ok=True)
        elif not os.path.lexists(path):
            self.attend()

    def write(self, filed: Filed, record: Record) -> None:
        # Both come first: after a crash they may point to a change that never came, but can miss none.
        self.set_open(True)
        append_durably(self.own() / "journal", f"{self._key}\n".encode())
        super().write(filed, record)


def open_calls(folder: Folder) -> list[str]:
    return [PREFIX + key for key in folder.names(OPEN) if KEY.fullmatch(key)]


def every_call(folder: Folder, state_dir: Path) -> list[str]:
    """Those that have a record, or should have one. Only an audit has reason to list them."""
    return _with_records({*folder.names(CALLS), *_remembered_files(folder, state_dir)})


def only_remembered(folder: Folder, state_dir: Path) -> list[str]:
    """Returns the calls of which the state folder has a record and the engagement's folder has none."""
    remembered = _remembered_files(folder, state_dir)
    return _with_records(remembered.difference(folder.names(CALLS))) if remembered else []


def _remembered_files(folder: Folder, state_dir: Path) -> set[str]:
    with suppress(OSError):
        return set(os.listdir(state_dir / "records" / folder.slug / "calls"))
    return set()


def _with_records(files: Iterable[str]) -> list[str]:
    keys = (file.removesuffix(".yaml") for file in files if file.endswith(".yaml"))
    return [PREFIX + key for key in sorted(keys) if KEY.fullmatch(key)]


def call_record_files(folder: Folder) -> Iterator[tuple[str, bytes]]:
    """Yields the bytes of each call's record that can be read, with its path under `hitl/`."""
    for file in folder.names(CALLS):
        if file.endswith(".yaml"):
            with suppress(OSError):
                yield f"calls/{file}", folder.read(f"{CALLS}/{file}", chain.MAX_BYTES)


def journal_length(folder: Folder) -> int:
    try:
        return os.lstat(f"{folder.path}/{JOURNAL}").st_size // _LINE
    except (FileNotFoundError, NotADirectoryError):
        return 0


def journal(folder: Folder, start: int, most: int) -> list[str]:
    """From that line on, the call that each names. A damaged line gives ""."""
    try:
        with folder.open(JOURNAL) as file:
            file.seek(start * _LINE)
            text = file.read(most * _LINE).decode("ascii", "replace")
    except (FileNotFoundError, NotADirectoryError):
        return []
    keys = (text[at : at + KEY_CHARS] for at in range(0, len(text) - KEY_CHARS, _LINE))
    return [PREFIX + key if KEY.fullmatch(key) else "" for key in keys]


def latest_calls(folder: Folder, lines: int) -> list[str]:
    """The calls that the journal's last lines name, oldest first."""
    length = journal_length(folder)
    return journal(folder, max(length - lines, 0), lines) if length else []


def cursor_at(folder: Folder, length: int) -> str:
    """With the line before it, so that it is not taken for a place in another journal."""
    before = journal(folder, length - 1, 1) if length else []
    return f"{length}-{key_of(before[0])[:8]}" if before else "0"
