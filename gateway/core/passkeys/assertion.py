"""What a passkey signs, and the WebAuthn checks on its signature."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from gateway.core.passkeys.keys import Passkey, decode, encode
from gateway.core.request.model import canonical
from gateway.core.times import stamp
from gateway.errors import Json

_PRESENT, _VERIFIED = 0x01, 0x04
_KEYS = ("id", "signed_at", "nonce", "authenticator_data", "client_data", "signature")
_MOST_CHARACTERS = 4096


def challenge_of(purpose: str, said: Mapping[str, Json], signed_at: datetime, nonce: str) -> bytes:
    """`purpose` keeps a signature that was given for one thing from serving for another."""
    return hashlib.sha256(
        canonical({**said, "purpose": purpose, "signed_at": stamp(signed_at), "nonce": nonce})
    ).digest()


@dataclass(frozen=True, slots=True, kw_only=True)
class Assertion:
    """A passkey's signature, with the very bytes that the browser gave: it adds keys of its own to `client_data`."""

    id: str
    signed_at: datetime
    nonce: str
    authenticator_data: bytes
    client_data: bytes
    signature: bytes

    def to_json(self) -> dict[str, Json]:
        return {
            "id": self.id,
            "signed_at": stamp(self.signed_at),
            "nonce": self.nonce,
            "authenticator_data": encode(self.authenticator_data),
            "client_data": encode(self.client_data),
            "signature": encode(self.signature),
        }

    @classmethod
    def from_json(cls, data: object) -> Assertion:
        """Raises `ValueError`."""
        if not isinstance(data, dict) or not all(_is_short_text(data.get(key)) for key in _KEYS):
            raise ValueError("not an assertion")
        signed_at = datetime.fromisoformat(data["signed_at"])
        if not data["signed_at"].endswith("Z") or stamp(signed_at) != data["signed_at"]:
            raise ValueError("not a time as records write it")
        return cls(
            id=data["id"],
            signed_at=signed_at,
            nonce=data["nonce"],
            authenticator_data=decode(data["authenticator_data"]),
            client_data=decode(data["client_data"]),
            signature=decode(data["signature"]),
        )

    def fault(self, key: Passkey, purpose: str, said: Mapping[str, Json]) -> str | None:
        """Why `key` did not sign this, as the end of a sentence about the signature.

        The counter is ignored, since synced passkeys keep it at 0.
        """
        try:
            client = json.loads(self.client_data)
        except (ValueError, RecursionError):
            client = None
        if not isinstance(client, dict) or client.get("type") != "webauthn.get" or len(self.authenticator_data) < 37:
            return "is no WebAuthn assertion"
        if client.get("challenge") != encode(challenge_of(purpose, said, self.signed_at, self.nonce)):
            return "was given for something else"
        rp_hash, flags = self.authenticator_data[:32], self.authenticator_data[32]
        if client.get("origin") != key.origin or rp_hash != hashlib.sha256(key.rp_id.encode()).digest():
            return f"was not made at {key.origin}"
        if client.get("crossOrigin", False) is not False or "topOrigin" in client:
            return "was made inside another site's page"
        if not (flags & _PRESENT and flags & _VERIFIED):
            return "was made without the device checking who held it"
        if not key.signed(self.authenticator_data + hashlib.sha256(self.client_data).digest(), self.signature):
            return "does not match the key"
        return None


def _is_short_text(value: object) -> bool:
    return isinstance(value, str) and value.isascii() and value.isprintable() and 0 < len(value) <= _MOST_CHARACTERS
