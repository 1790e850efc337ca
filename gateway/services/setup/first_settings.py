"""The settings that `hitl setup` starts a project with."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from gateway.core.errors import HitlError
from gateway.core.manifest import COUNCIL
from gateway.core.yamldoc.emitter import flow
from gateway.services.signing import key_in_use
from gateway.store.files import create_exclusive, make_dirs
from gateway.store.settings_file import SettingsSource, login_name, refuse_nested
from gateway.store.state import signing_keys

_TEXT = """\
# Settings for hitl-gateway. This is the only place that says who may approve: keep agents from editing it.
# It holds no secret, so it can be committed. A running gateway reloads it when it is saved.
version: 1

engagements: {engagements}
# The signing key, the links and secrets.env. Keep it private, and back it up with `hitl backup`.
state_dir: {state_dir}

# Records signed by these keys count, also in a fresh clone or after the state folder is lost.
trusted_keys:
{keys}

# `hitl people add` adds to these. Addresses are tried in order.
people:
  {login}:
    name: {name}
    operator: true

# The first match wins. Where none matches, any one operator approves.
policies:
  - match: {{gate: {council}}}
    approvers: [{login}]
"""


def write_first_settings(file: Path, name: str, state_dir: Path, now: datetime) -> None:
    """A `.hitl` from running without settings stays the state folder, until it is moved."""
    root = file.parent
    refuse_nested(root)
    direct = not (root / "engagements").is_dir() and any(root.glob("*/manifest.yaml"))
    engagements, earlier = "." if direct else "engagements", (root / ".hitl").is_dir()
    make_dirs(root / engagements)

    def text(keys: list[str]) -> bytes:
        return _TEXT.format(
            engagements=flow(engagements),
            state_dir=flow(".hitl" if earlier else str(state_dir)),
            keys="\n".join(f"  - {flow(key)}" for key in keys),
            login=flow(login_name()),
            name=flow(name),
            council=COUNCIL,
        ).encode()

    settings = SettingsSource(config=file).load(text([]))
    key_in_use(replace(settings, file=None), now)
    if not create_exclusive(file, text(signing_keys.own_keys(settings.state_dir))):
        raise HitlError("Someone else wrote settings meanwhile.", "Run this again.", file=str(file))
