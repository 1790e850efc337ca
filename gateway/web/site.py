"""What routes are built from."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from gateway.services.context import Gateway
from gateway.services.delivery import Courier
from gateway.services.monitoring.live_summaries import Overview
from gateway.web.templating import Pages


@dataclass(frozen=True)
class Site:
    gateway: Gateway
    overview: Overview
    courier: Courier
    pages: Pages
    parts: Callable[[], Mapping[str, bool]]
    """Whether each background part is running."""
