"""`hitl init`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import Config, StateDir, say, source
from gateway.errors import HitlError
from gateway.services.context import real_time
from gateway.services.setup.first_settings import write_first_settings
from gateway.services.setup.people import one_line
from gateway.services.setup.state_folder import move_state
from gateway.store.settings_file import FILE_NAME, absolute, login_name


def settings_file(config: Path | None, folder: Path | None = None) -> Path:
    """Where settings that are not there yet belong."""
    named = config or (folder / FILE_NAME if folder else os.environ.get("HITL_CONFIG") or FILE_NAME)
    return absolute(named)


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The project's folder; else this one.")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Your name, as records will give it.")] = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Write commented settings with you as the operator, and make the signing key. It overwrites nothing."""
    file = settings_file(config, folder)
    if os.path.lexists(file):
        raise HitlError("There are settings already, and they were left alone.", "Edit them instead.", file=str(file))

    name, target = one_line(name or "") or login_name(), absolute(state_dir) if state_dir else None
    settings = write_first_settings(file, name, target, real_time())
    if target and target != settings.state_dir:
        settings = move_state(source(file, None), target)
    say(f"Wrote {file}, with {name} as the operator and approver.")
    say(f"Engagements go in {settings.engagements}")
    say(f"The public key is {settings.trusted_keys[-1]}; the private one is in {settings.state_dir}")
    say("Next: `hitl serve`. Add reviewers and channels to the settings, and try them with `hitl doctor`.")
