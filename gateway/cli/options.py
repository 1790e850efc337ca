"""Options and output that commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.console import complain as complain
from gateway.cli.console import load as load
from gateway.cli.console import print_json as print_json
from gateway.cli.console import say as say
from gateway.cli.console import source as source
from gateway.core.errors import HitlError
from gateway.core.settings import Settings

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The engagement's folder name.")]
GateId = Annotated[str, typer.Argument(metavar="GATE", help="The gate's id.")]
Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The settings; else HITL_CONFIG, else ./hitl.yaml.")
]
FolderOption = Annotated[
    Path | None, typer.Option("--dir", metavar="DIR", help="The folder that was given to `hitl serve`.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It goes into the signed record.")]
Operator = Annotated[str | None, typer.Option("--as", metavar="PERSON", help="Which operator you are.")]


def load_existing(config: Path | None, folder: Path | None) -> Settings:
    """For a command that would otherwise leave a state folder wherever it is run."""
    settings = load(config, folder)
    if not (settings.file or settings.engagements.is_dir()):
        raise HitlError("There is no gateway here.", "Run from the project's folder, or pass --dir or --config.")
    return settings
