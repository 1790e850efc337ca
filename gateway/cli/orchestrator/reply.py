"""`hitl reply`."""

from __future__ import annotations

import sys
from functools import partial
from typing import Annotated

import typer

from gateway.cli.connection import report_from
from gateway.cli.options import AsJson, Config, FolderOption, GateId, Slug, Url, load, print_json, say
from gateway.services.orchestrator import replies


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
    if url is None:
        data = replies.reply(load(config, folder), slug, gate, text, question).data
    else:
        far = partial(report_from, url, config, folder, also=["changed"])
        data = far(lambda client: client.reply(slug, gate, text, question=question)).data
    if as_json:
        print_json(data)
    elif data["changed"]:
        say(f"Replied at gate {gate} of {slug}. A running gateway signs the reply and tells the reviewer.")
    else:
        say("Nothing changed: that is the reply already.")
