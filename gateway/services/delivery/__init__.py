"""Getting requests to people and their replies back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from gateway.core.settings import Settings
from gateway.services.context import Gateway
from gateway.services.overview import Overview


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """One outside effect, as the board shows it. It holds no secret."""

    id: str
    engagement: str
    gate: str
    round: int
    person: str
    """Empty for a webhook."""
    channel: str
    kind: str
    state: str
    """intended, sent, delivered, failed, unknown or cancelled."""
    cause: str
    """Why it failed, or what it waits for."""
    at: datetime


class Courier:
    def __init__(self, gateway: Gateway, overview: Overview) -> None:
        """Raises `SettingsError` for a bad channel or address."""
        self.alive = True

    def configure(self, settings: Settings) -> None:
        """Take new settings just before they come into force, or raise `SettingsError` and change nothing."""

    def start(self) -> None: ...

    def stop(self) -> None:
        """Returns within half a second."""

    def warnings(self) -> list[str]:
        """What start-up should say."""
        return []

    def deliveries(self, slug: str, gate: str) -> list[Delivery]:
        return []

    def failures(self) -> list[Delivery]:
        """Those that still matter, newest first."""
        return []

    def resend(self, delivery_id: str) -> None:
        """Raises `HitlError`."""

    def outcomes(self) -> dict[tuple[str, str], int]:
        """How many deliveries there are, by channel and state."""
        return {}
