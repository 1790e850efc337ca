"""A request has one of two sources: its engagement's manifest, or a call's file. Its key says which."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime

from gateway.core.request.key import CallKey, GateKey, Key, key_named
from gateway.core.settings import Settings
from gateway.errors import NotFound
from gateway.services.reading.call import CallSnapshot
from gateway.services.reading.engagement import EngagementSnapshot


def read(
    settings: Settings, slug: str, key: Key | None, *, cached_hashes: bool = False, now: datetime | None = None
) -> EngagementSnapshot | CallSnapshot:
    """Read the scope that has this gate or call. With no key, read all the gates."""
    if isinstance(key, CallKey):
        return CallSnapshot(settings, slug, key, now=now)
    return EngagementSnapshot(settings, slug, focus=key.name if key else "", cached_hashes=cached_hashes, now=now)


def key_meant(settings: Settings, slug: str, typed: str) -> Key:
    """Return the key for what someone typed. A call's id stands for that call, unless a gate has the same."""
    key = key_named(typed)
    with suppress(NotFound):
        if isinstance(key, GateKey) and CallSnapshot(settings, slug, CallKey.of(typed)).asking:
            return key if _is_a_gate(settings, slug, typed) else CallKey.of(typed)
    return key


def _is_a_gate(settings: Settings, slug: str, name: str) -> bool:
    try:
        EngagementSnapshot(settings, slug).known_state(name)
    except NotFound:
        return False
    return True
