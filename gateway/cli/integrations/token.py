"""`hitl token`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import AsJson, Config, FolderOption, load_existing, print_json, say
from gateway.core.times import stamp
from gateway.services.access import tokens
from gateway.services.context import Gateway

token = typer.Typer(help="Tokens for the HTTP API and the metrics. They cannot approve.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="NAME", help="What uses it, such as ci-runner.")]


@contextmanager
def _gateway(config: Path | None, folder: Path | None) -> Iterator[Gateway]:
    gateway = Gateway(load_existing(config, folder))
    with closing(gateway.database):
        yield gateway


@token.command()
def create(
    name: Name,
    engagement: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="A name or a pattern such as 'acme*'. Repeat for more.")
    ] = None,
    metrics: Annotated[bool, typer.Option("--metrics", help="Let it read /metrics.")] = False,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Make a token and print it, this once."""
    with _gateway(config, folder) as gateway:
        secret = tokens.create(gateway, name, engagement or [], metrics=metrics)
    if as_json:
        print_json({"name": name, "token": secret})
    else:
        say(secret)
        say(f"Keep this token safe: only its hash is stored. `hitl token revoke {name}` ends it.", file=sys.stderr)


@token.command("list")
def list_(as_json: AsJson = False, config: Config = None, folder: FolderOption = None) -> None:
    """Show each token's name and what it may do."""
    with _gateway(config, folder) as gateway:
        found = tokens.listed(gateway)
    if as_json:
        rows = [
            {
                "name": token.name,
                "engagements": token.engagements,
                "metrics": token.metrics,
                "created": stamp(token.created),
            }
            for token in found
        ]
        print_json({"tokens": rows})
        return
    width = max((len(token.name) for token in found), default=0)
    for other in found:
        scope = [*other.engagements, *(["(metrics)"] if other.metrics else [])]
        say(f"{other.name:{width}}  {stamp(other.created)}  {' '.join(scope)}")
    if not found:
        say("There are no tokens. Make one with `hitl token create NAME --engagement PATTERN`.")


@token.command()
def revoke(name: Name, as_json: AsJson = False, config: Config = None, folder: FolderOption = None) -> None:
    """End a token at once, also on a running gateway."""
    with _gateway(config, folder) as gateway:
        tokens.revoke(gateway, name)
    if as_json:
        print_json({"name": name, "revoked": True})
    else:
        say(f"The token {name} no longer works.")
