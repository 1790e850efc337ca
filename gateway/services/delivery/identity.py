"""Showing that an address leads to this gateway and no other."""

from __future__ import annotations

import fcntl
import re
from pathlib import Path

from gateway.core.signing import signature_holds
from gateway.store import claim, keys

PATH = "/hooks/proof"
NONCE = re.compile(r"[0-9a-f]{32}")
# What an event's signature covers starts with `{`, so a proof can never pass for one.
_DOMAIN = b"hitl-address-proof/1\n"


def running_at(state_dir: Path) -> str | None:
    """The address that the gateway which holds this state folder started with, if one runs."""
    try:
        with (state_dir / claim.FILE_NAME).open(errors="replace") as note:
            try:
                fcntl.flock(note, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return note.read().strip().rpartition(" ")[2] or None
    except FileNotFoundError:
        pass
    return None


def prove(state_dir: Path, nonce: str) -> str:
    return keys.signer(state_dir).sign(_DOMAIN + nonce.encode())


def proof_holds(state_dir: Path, nonce: str, proof: str) -> bool:
    return any(signature_holds(key, proof, _DOMAIN + nonce.encode()) for key in keys.own_keys(state_dir))
