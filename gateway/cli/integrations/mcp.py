"""`hitl mcp`."""

from __future__ import annotations

import os
from importlib.util import find_spec

from gateway.cli.connection import connect
from gateway.cli.options import Config, FolderOption, Url
from gateway.errors import HitlError
from notifiers import how_to_get

GET_EXTRA = f"It needs the `mcp` extra. {how_to_get('mcp')}"


def mcp(url: Url = None, config: Config = None, folder: FolderOption = None) -> None:
    """Serve request, check, resume and status to an MCP client, on standard input and output."""
    if not find_spec("mcp"):
        raise HitlError("The MCP library is not installed.", GET_EXTRA)
    from gateway.integrations.mcp import build_server

    # Claude Code may have been started below the project, and the installed paths are from its top.
    os.chdir(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    build_server(connect(url, config, folder)).run()
