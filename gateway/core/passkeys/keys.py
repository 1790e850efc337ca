"""A passkey's public half, and the addresses at which one can be used."""

from __future__ import annotations

import base64
import hashlib
import ipaddress
import re
from dataclasses import dataclass
from typing import Literal, assert_never
from urllib.parse import urlsplit

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm

from gateway.core.request.model import canonical

Algorithm = Literal["ES256", "EdDSA", "RS256"]
_P256 = bytes.fromhex("3059301306072a8648ce3d020106082a8648ce3d03010703420004")
_ED25519 = bytes.fromhex("302a300506032b6570032100")
_RSA = bytes.fromhex("300d06092a864886f70d0101010500")
_RSA_BYTES = range(292, 1100)
"""From 2,048 to 8,192 bits."""


def encode(data: bytes) -> str:
    """Base64url without padding, as WebAuthn writes it."""
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def decode(text: str) -> bytes:
    """Raises `ValueError` for any spelling but that of `encode`."""
    data = base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
    if encode(data) != text:
        raise ValueError("not base64url")
    return data


def algorithm_of(spki: bytes) -> Algorithm | None:
    """Only the one encoding that browsers give is known, so that equal keys have equal bytes."""
    if spki.startswith(_P256) and len(spki) == len(_P256) + 64:
        return "ES256"
    if spki.startswith(_ED25519) and len(spki) == len(_ED25519) + 32:
        return "EdDSA"
    return "RS256" if spki[4:].startswith(_RSA) and len(spki) in _RSA_BYTES else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Passkey:
    id: str
    """The credential's id, in base64url."""
    spki: bytes
    origin: str
    retired: bool = False
    """It approves nothing, and audits still recognise what it signed."""

    @property
    def rp_id(self) -> str:
        return urlsplit(self.origin).hostname or ""

    def to_json(self) -> dict[str, str]:
        return {"id": self.id, "key": encode(self.spki), "origin": self.origin}

    @property
    def fingerprint(self) -> str:
        """Of all that is pinned. Its 96 bits are few enough to read aloud, and too many to match by trying keys."""
        digits = hashlib.sha256(canonical(self.to_json())).hexdigest()
        return "-".join(digits[start : start + 4] for start in range(0, 24, 4))

    def __str__(self) -> str:
        return f"{'retired ' if self.retired else ''}passkey {self.fingerprint}"

    def has_fingerprint(self, typed: str) -> bool:
        return re.sub(r"[\s:-]", "", typed).casefold() == self.fingerprint.replace("-", "")

    def signed(self, data: bytes, signature: bytes) -> bool:
        # `hitl check` has to start fast, and most gates need none of these.
        from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
        from cryptography.hazmat.primitives.hashes import SHA256

        try:
            match algorithm := algorithm_of(self.spki):
                case "ES256":
                    point = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), self.spki[-65:])
                    point.verify(signature, data, ec.ECDSA(SHA256()))
                case "EdDSA":
                    ed25519.Ed25519PublicKey.from_public_bytes(self.spki[-32:]).verify(signature, data)
                case "RS256":
                    from cryptography.hazmat.primitives.serialization import load_der_public_key

                    if not isinstance(key := load_der_public_key(self.spki), rsa.RSAPublicKey):
                        return False
                    key.verify(signature, data, padding.PKCS1v15(), SHA256())
                case None:
                    return False
                case _:
                    assert_never(algorithm)
        except (InvalidSignature, UnsupportedAlgorithm, ValueError):
            return False
        return True


def origin_of(url: str) -> str:
    """As a browser writes it. Raises `ValueError`."""
    parts = urlsplit(url)
    host = (parts.hostname or "").encode("idna").decode()
    usual = parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme))
    return f"{parts.scheme}://{host}" + ("" if usual else f":{parts.port}")


def why_no_passkeys(url: str) -> str | None:
    """Why browsers offer no passkeys at this address, as the end of a sentence about it."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        origin_of(url)
    except ValueError:
        return "is no web address"
    try:
        ipaddress.ip_address(host)
    except ValueError:
        local = host == "localhost" or host.endswith(".localhost")
        return None if host and (parts.scheme == "https" or (local and parts.scheme == "http")) else "is not HTTPS"
    return "has an IP address where a passkey needs a host name"


ADDRESS_CURE = "Set `public_url` to an HTTPS address whose name will last, or to http://localhost:PORT."
