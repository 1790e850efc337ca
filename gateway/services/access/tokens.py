"""Bearer tokens for orchestrators and monitors. A token stands for no person, so it can never answer a request."""

from __future__ import annotations

import hashlib
import re
import secrets
from collections.abc import Sequence

from gateway.errors import HitlError, NotFound
from gateway.services.context import Gateway
from gateway.store.state import tokens as store
from gateway.store.state.tokens import Token

__all__ = ["Token", "authenticate", "create", "listed", "revoke"]

PREFIX = "hitl_"
"""Lets secret scanners know a token."""
_NAME = re.compile(r"\w[\w.@-]{0,63}")


def _hashed(secret: str) -> str:
    # 192 random bits need no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def authenticate(gateway: Gateway, bearer: str) -> Token | None:
    """`bearer` is what follows `Bearer `. Nothing is cached, so a revoked token fails at once."""
    return store.by_hash(gateway.database, _hashed(bearer.strip()))


def create(gateway: Gateway, name: str, engagements: Sequence[str], *, metrics: bool = False) -> str:
    """The secret, which cannot be shown again."""
    if not _NAME.fullmatch(name):
        raise HitlError(f"`{name}` cannot name a token.", "Use up to 64 letters, digits, dots and hyphens: ci-runner.")
    if not engagements and not metrics:
        raise HitlError("This token could do nothing.", "Pass --engagement PATTERN ('*' for all), or --metrics.")
    for pattern in engagements:
        if not pattern.strip() or not pattern.isprintable() or "/" in pattern:
            raise HitlError(f"`{pattern}` matches no engagement.", "Give a folder's name or a pattern such as 'acme*'.")
    secret = PREFIX + secrets.token_hex(24)
    token = Token(name=name, engagements=tuple(dict.fromkeys(engagements)), metrics=metrics, created=gateway.now())
    if not store.add(gateway.database, token, _hashed(secret)):
        raise HitlError(f"There is a token named `{name}`.", f"Choose another name, or run `hitl token revoke {name}`.")
    return secret


def listed(gateway: Gateway) -> list[Token]:
    return store.every(gateway.database)


def revoke(gateway: Gateway, name: str) -> None:
    if not (_NAME.fullmatch(name) and store.remove(gateway.database, name)):
        raise NotFound(f"There is no token named `{name}`.", "See `hitl token list`.")
