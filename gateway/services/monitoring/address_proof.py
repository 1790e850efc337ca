"""Showing that an address leads to this gateway and no other."""

from __future__ import annotations

import errno
import re
from pathlib import Path

from gateway.core.record.signing import signature_holds
from gateway.store.state import signing_keys

PATH = "/hooks/proof"
NONCE = re.compile(r"[0-9a-f]{32}")
# What an event's signature covers starts with `{`, so a proof can never pass for one.
_DOMAIN = b"hitl-address-proof/1\n"


def prove(state_dir: Path, nonce: str) -> str:
    if (signer := signing_keys.existing(state_dir)) is None:
        raise FileNotFoundError(errno.ENOENT, "The signing key is gone", str(state_dir))
    return signer.sign(_DOMAIN + nonce.encode())


def proof_holds(state_dir: Path, nonce: str, proof: str) -> bool:
    return any(signature_holds(key, proof, _DOMAIN + nonce.encode()) for key in signing_keys.own_keys(state_dir))
