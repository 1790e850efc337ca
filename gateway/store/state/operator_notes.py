"""Signed notes of acts that belong to no gate's record, in `notes/`: a replaced key, a forgotten engagement."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from gateway.core.record.signing import Signer, signature_holds
from gateway.core.times import stamp
from gateway.errors import Json
from gateway.store.files import create_exclusive, lock_folder, make_dirs, sweep_temps
from gateway.store.state.signing_keys import FILE_MODE, FOLDER_MODE

FORMAT = "hitl-note/1"
FOLDER = "notes"
NoteKind = Literal["key_replaced", "forgotten"]


@dataclass(frozen=True, slots=True)
class Note:
    file: Path
    facts: Mapping[str, Any] | None
    """None unless a trusted key signed them."""


def _signed(facts: Mapping[str, Json]) -> bytes:
    # What is signed for an event starts with `{`, so neither signature can pass for the other.
    return f"{FORMAT}\n{json.dumps(facts, sort_keys=True, separators=(',', ':'))}".encode()


def write_note(state_dir: Path, signer: Signer, kind: NoteKind, now: datetime, said: Mapping[str, Json]) -> Path:
    facts: dict[str, Json] = {"format": FORMAT, "note": kind, "at": stamp(now), **said, "key": signer.public_key}
    path = state_dir / FOLDER / f"{now:%Y%m%d-%H%M%S}-{kind}-{os.urandom(4).hex()}.json"
    make_dirs(path.parent, mode=FOLDER_MODE)
    text = json.dumps({**facts, "signature": signer.sign(_signed(facts))}, indent=1)
    with lock_folder(path.parent):
        sweep_temps(path.parent)
        create_exclusive(path, f"{text}\n".encode(), mode=FILE_MODE)
    return path


def read_notes(state_dir: Path, trusted: Collection[str]) -> Iterator[Note]:
    """Oldest first. Someone who may not read the state folder, such as an orchestrator, finds none."""
    files = []
    with suppress(PermissionError):
        files = sorted((state_dir / FOLDER).glob("[0-9]*.json"))
    for file in files:
        sound = None
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            facts = json.loads(file.read_bytes())
            signature = facts.pop("signature")
            if facts["key"] in trusted and signature_holds(facts["key"], signature, _signed(facts)):
                sound = facts
        yield Note(file, sound)
