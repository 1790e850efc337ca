"""Which gates the gateway has just seen changing. One reading cannot tell, and the marks are only ever shown."""

from __future__ import annotations

import hashlib
import time
from contextlib import suppress
from pathlib import Path

FOLDER = "changing"
_LASTS = 10.0
"""Seconds, so that a gateway that has stopped leaves nothing that is believed."""


def _path(state_dir: Path, slug: str, gate: str) -> Path:
    return state_dir / FOLDER / hashlib.sha256(f"{slug}/{gate}".encode(errors="replace")).hexdigest()[:32]


def _is_fresh(path: Path) -> bool:
    try:
        return abs(time.time() - path.stat().st_mtime) < _LASTS
    except OSError:
        return False


def is_marked(state_dir: Path, slug: str, gate: str) -> bool:
    return _is_fresh(_path(state_dir, slug, gate))


def mark(state_dir: Path, slug: str, gate: str) -> None:
    path = _path(state_dir, slug, gate)
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            for old in [other for other in path.parent.iterdir() if not _is_fresh(other)]:
                old.unlink(missing_ok=True)
        path.touch()
