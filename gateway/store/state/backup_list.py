"""Where backups were written, so that those which still hold a forgotten engagement can be named."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from gateway.store.files import lock_folder, write_atomic

FILE_NAME = "backups.json"


def known_backups(state_dir: Path) -> list[Path]:
    with suppress(OSError, ValueError, TypeError):
        return [Path(name) for name in json.loads((state_dir / FILE_NAME).read_bytes())]
    return []


def note_backup(state_dir: Path, backup: Path) -> None:
    """A backup is no less good for a state folder that cannot be written."""
    with suppress(OSError), lock_folder(state_dir):
        names = dict.fromkeys((*map(str, known_backups(state_dir)), os.path.abspath(backup)))
        write_atomic(state_dir / FILE_NAME, json.dumps([*names], indent=1).encode(), mode=0o600)
