"""What reviewers would see that they should not, and whom the settings promise to ask in vain."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from gateway.core.audience.unasked import unasked_under
from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.doctor.finding import Finding
from gateway.store.logo import read_logo


def check_audience(settings: Settings, now: datetime) -> Iterator[Finding]:
    for rule in settings.rules:
        for warning in unasked_under(rule.policy, settings, now):
            yield Finding("policies", "warning", f"The policy at line {rule.line}: {warning}")
    for path in settings.logos:
        try:
            read_logo(path)
        except HitlError as error:
            yield Finding("brand", "warning", str(error))
