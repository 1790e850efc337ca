"""`hitl init`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import Config, say
from gateway.core.errors import HitlError
from gateway.core.settings.template import settings_text
from gateway.core.text import clean
from gateway.store.files import create_exclusive, make_dirs
from gateway.store.settings_file import FILE_NAME, login_name, refuse_nested
from gateway.store.state import signing_keys


def settings_file(config: Path | None, folder: Path | None = None) -> Path:
    """Where settings that are not there yet belong."""
    named = config or (folder / FILE_NAME if folder else os.environ.get("HITL_CONFIG") or FILE_NAME)
    return Path(os.path.abspath(os.path.expanduser(named)))


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The project's folder; else this one.")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Your name, as records will give it.")] = None,
    config: Config = None,
) -> None:
    """Write commented settings with you as the operator, and make the signing key. It overwrites nothing."""
    file = settings_file(config, folder)
    there = HitlError("There are settings already, and they were left alone.", "Edit them instead.", file=str(file))
    if os.path.lexists(file):
        raise there
    root, login = file.parent, login_name()
    refuse_nested(root)
    # `hitl serve` with no settings watches a folder that holds the engagements directly, so keep to that.
    direct = not (root / "engagements").is_dir() and any(root.glob("*/manifest.yaml"))
    engagements = "." if direct else "engagements"
    make_dirs(root / engagements)
    key = signing_keys.signer(root / ".hitl").public_key
    name = " ".join(clean(name or "").split()) or login
    text = settings_text(login=login, name=name, engagements=engagements, keys=signing_keys.own_keys(root / ".hitl"))
    if not create_exclusive(file, text.encode()):
        raise there
    say(f"Wrote {file}, with {name} as the operator and approver.")
    say(f"Engagements go in {root / engagements}")
    say(f"The public key is {key}; the private one is in {root / '.hitl'}")
    say("Next: `hitl serve`. Add reviewers and channels to the settings, and try them with `hitl doctor`.")
