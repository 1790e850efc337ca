"""What the gateway last knew of the settings, so that it can tell the operators what changed while it was off."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from gateway.core.settings.authority import Fact
from gateway.store.files import write_atomic

FILE_NAME = "known_settings.json"


@dataclass(frozen=True, slots=True)
class Address:
    """One way to an operator. A secret stays as the settings wrote it, which is usually `${NAME}`."""

    channel: str
    address: str
    options: dict[str, str]


@dataclass(frozen=True, slots=True)
class Operator:
    engagements: tuple[str, ...]
    addresses: list[Address]


@dataclass(frozen=True, slots=True)
class KnownSettings:
    serial: str
    """It is new at each change, and names the notices of the next."""
    facts: dict[str, Fact]
    operators: dict[str, Operator]
    former: dict[str, Address]
    """By the ledger's name for each, earlier addresses to which a notice may still have to go."""


def read(state_dir: Path) -> KnownSettings | None:
    """Returns None if no gateway has noted the settings yet, or the file is damaged."""
    with suppress(FileNotFoundError, ValueError, msgspec.ValidationError):
        return msgspec.convert(json.loads((state_dir / FILE_NAME).read_bytes()), KnownSettings)
    return None


def write(state_dir: Path, known: KnownSettings) -> None:
    write_atomic(state_dir / FILE_NAME, json.dumps(asdict(known)).encode(), mode=0o600)
