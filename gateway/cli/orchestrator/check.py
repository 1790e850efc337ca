"""`hitl check`."""

from __future__ import annotations

from typing import Annotated

import typer

from gateway.cli.options import AsJson, Config, FolderOption, Slug
from gateway.cli.orchestrator.fast_check import run_check

OneGate = Annotated[str | None, typer.Option("--gate", metavar="ID", help="Judge this gate alone.")]


def check(
    slug: Slug, gate: OneGate = None, as_json: AsJson = False, config: Config = None, folder: FolderOption = None
) -> None:
    """Say what to do next. Exits 0 proceed, 10 wait, 11 revise, 12 stop, 13 repair, 1 cannot tell."""
    run_check(slug, gate, as_json, config, folder)
