"""The settings that `hitl setup` and `hitl init` start a project with."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from gateway.core.settings import Settings
from gateway.core.settings.template import settings_text
from gateway.errors import HitlError
from gateway.services.setup.state_folder import default_state_dir
from gateway.services.signing import key_in_use
from gateway.store.files import create_exclusive, make_dirs
from gateway.store.settings_file import SettingsSource, login_name, refuse_nested
from gateway.store.state import signing_keys


def write_first_settings(file: Path, name: str, state_dir: Path | None, now: datetime) -> Settings:
    """Write the settings, and make the signing key in `state_dir`, or else in the user's data folder.

    A `.hitl` from running without settings stays the state folder, until `hitl setup` moves it.
    """
    root = file.parent
    refuse_nested(root)
    # `hitl serve` with no settings watches a folder that holds the engagements directly, so keep to that.
    direct = not (root / "engagements").is_dir() and any(root.glob("*/manifest.yaml"))
    engagements = "." if direct else "engagements"
    make_dirs(root / engagements)
    state = ".hitl" if (root / ".hitl").is_dir() else str(state_dir or default_state_dir(root))

    def text(keys: list[str]) -> bytes:
        return settings_text(
            login=login_name(), name=name, engagements=engagements, state_dir=state, keys=keys
        ).encode()

    source = SettingsSource(config=file)
    settings = source.load(text([]))
    key_in_use(replace(settings, file=None), now)
    if not create_exclusive(file, text(signing_keys.own_keys(settings.state_dir))):
        raise HitlError("Someone else wrote settings meanwhile.", "Run this again.", file=str(file))
    return source.load()
