"""`hitl reply`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from gateway.cli.connection import Place
from gateway.cli.options import AsJson, Config, FolderOption, GateId, Slug, Url


def reply(
    slug: Slug,
    gate: GateId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="For the reviewer. With -, it is read from stdin.")],
    question: Annotated[
        str | None, typer.Option(metavar="ID", help="Needed if several are open, or to correct a reply.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Reply to a reviewer's question. It decides nothing, and a repeat changes nothing."""
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    said = f"Replied at gate {gate} of {slug}. A running gateway signs the reply and tells the reviewer."
    Place(url, config, folder).show(
        slug,
        lambda client: client.reply(slug, gate, text, question=question),
        as_json,
        lambda result: said if result.changed else "Nothing changed: that is the reply already.",
    )
