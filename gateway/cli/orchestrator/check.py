"""`hitl check`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from gateway.cli.connection import Place
from gateway.cli.options import AsJson, Config, FolderOption, Slug, Url
from gateway.core.check.own_request import Own
from gateway.errors import HitlError

OneGate = Annotated[str | None, typer.Option("--gate", metavar="ID", help="Judge this gate alone.")]
Attempt = Annotated[str | None, typer.Option(metavar="ID", help="Hear only of the request with this attempt.")]
Digest = Annotated[str | None, typer.Option(metavar="SHA256", help="Hear only of the request with this digest.")]


def own_request(gate: str | None, attempt: str | None, digest: str | None) -> Own:
    try:
        return Own.named(gate, attempt, digest)
    except HitlError as error:
        raise typer.BadParameter(str(error)) from None


def check(
    slug: Slug,
    gate: OneGate = None,
    attempt: Attempt = None,
    digest: Digest = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Say what to do next. Exits 0 proceed, 10 wait, 11 revise, 12 stop, 13 repair, 1 cannot tell."""
    own = own_request(gate, attempt, digest)
    result = Place(url, config, folder).show(slug, lambda client: client.check(slug, gate, **asdict(own)), as_json)
    sys.exit(result.exit_code)
