"""`hitl proxy`."""

from __future__ import annotations

from typing import Annotated

import typer

from gateway.cli.connection import connect
from gateway.cli.options import Config, FolderOption, Slug, Url
from gateway.core.times import parse_duration
from gateway.integrations.proxy.approvals import Approvals
from gateway.integrations.proxy.server_name import server_name
from gateway.integrations.proxy.stdio import serve
from gateway.store.engagement.names import require_slug
from gateway.store.user_state import user_state

Command = Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="What starts the MCP server.")]
Passed = Annotated[
    list[str] | None,
    typer.Option("--pass", metavar="PATTERN", help="Tools that need no approval, such as 'list_*'. Repeatable."),
]
Hold = Annotated[
    str, typer.Option("--hold", metavar="DURATION", help="How long a call waits before the model is told to retry.")
]


def proxy(
    slug: Slug,
    command: Command,
    passed: Passed = None,
    hold: Hold = "45s",
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Stand between an MCP client and a stdio server, and run each tool call only as a person approved it."""
    limit = parse_duration(f"{hold}s" if hold.isdecimal() else hold)
    if limit is None:
        raise typer.BadParameter("Write a duration such as 0s, 45s or 5m.", param_hint="--hold")
    require_slug(slug)
    client, memory = connect(url, config, folder, existing=True), user_state("proxy")
    approvals = Approvals(client, slug, server_name(command, memory), memory)
    raise typer.Exit(serve(command, approvals, passed or [], limit.total_seconds()))
