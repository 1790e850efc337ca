"""Which public keys are trusted, and which others the records name."""

from __future__ import annotations

from collections.abc import Iterable

from gateway.core.record.signing import is_public_key
from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.settings_edits import additions, edit_settings
from gateway.store.settings_file import SettingsSource


def trust(settings: Settings, keys: Iterable[str]) -> list[str]:
    """Add to `trusted_keys`, changing no other byte of the settings. Returns the keys that were not there."""
    new = [key for key in dict.fromkeys(keys) if key not in settings.trusted_keys]
    if not all(map(is_public_key, new)):
        raise HitlError("This is not a public key.", "Copy it whole from `hitl keys show`.")
    if settings.file is None:
        raise HitlError("There are no settings to hold `trusted_keys`.", "Write them with `hitl init`.")
    if new:
        edit_settings(SettingsSource(config=settings.file), lambda root: additions(root, ("trusted_keys",), new))
    return new
