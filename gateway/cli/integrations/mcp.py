"""`hitl mcp`."""

from __future__ import annotations

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

import gateway
from gateway.cli.options import Config, FolderOption
from gateway.core.errors import HitlError
from notifiers import how_to_get

Url = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="A gateway on another machine. The token is in HITL_TOKEN.")
]
GET_EXTRA = f"It needs the `mcp` extra. {how_to_get('mcp')}"


def one_place(url: str | None, config: Path | None, folder: Path | None) -> None:
    if url and (config or folder):
        raise typer.BadParameter("It cannot go with --config or --dir.", param_hint="--url")


def connect(url: str | None, config: Path | None, folder: Path | None) -> gateway.Client:
    one_place(url, config, folder)
    token = os.environ.get("HITL_TOKEN", "")
    if url and not token:
        raise HitlError("HITL_TOKEN is not set.", "Set it to a token from `hitl token create`.")
    try:
        return gateway.Client.remote(url, token) if url else gateway.Client.local(folder, config=config)
    except gateway.GatewayError as error:
        raise HitlError(error.message, error.cure) from None


def mcp(url: Url = None, config: Config = None, folder: FolderOption = None) -> None:
    """Serve request, check, resume and status to an MCP client, on standard input and output."""
    if not find_spec("mcp"):
        raise HitlError("The MCP library is not installed.", GET_EXTRA)
    from gateway.integrations.mcp import build_server

    # Claude Code may have been started below the project, and the installed paths are from its top.
    os.chdir(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    build_server(connect(url, config, folder)).run()
