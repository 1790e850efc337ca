"""A request has one of two sources: its engagement's manifest, or a call's file."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime

from gateway.core.request.key import is_call, name_of
from gateway.core.settings import Settings
from gateway.errors import NotFound
from gateway.services.calls.snapshot import CallSnapshot
from gateway.services.snapshot import Snapshot


def read(
    settings: Settings, slug: str, gate: str = "", *, cached_hashes: bool = False, now: datetime | None = None
) -> Snapshot:
    """The reading that has this gate or call in it."""
    if is_call(gate):
        return CallSnapshot(settings, slug, gate, now=now)
    return Snapshot(settings, slug, focus=gate, cached_hashes=cached_hashes, now=now)


def gate_or_call(settings: Settings, slug: str, typed: str) -> str:
    """For commands: a call's id stands for that call, unless a gate has the same."""
    with suppress(NotFound):
        if not is_call(typed) and CallSnapshot(settings, slug, name_of(typed)).asking:
            try:
                Snapshot(settings, slug).known_state(typed)
            except NotFound:
                return name_of(typed)
    return typed
