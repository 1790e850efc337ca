"""`hitl serve` and `hitl signin`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gateway import logs
from gateway.cli.loading import loading
from gateway.cli.options import Config, FolderOption, Operator, load_existing, say, source
from gateway.core.settings import Settings
from gateway.core.settings.reader import parse_listen, parse_url
from gateway.core.times import span
from gateway.services.access.links import SIGNIN_LIFETIME, signin_url
from gateway.services.context import Gateway
from gateway.services.operate import operator
from gateway.store.state.server_lock import running_at

if TYPE_CHECKING:
    from gateway.server import Server

Listen = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Where to listen. Port 0 takes a free one.")]


def listen_address(text: str) -> tuple[str, int]:
    if address := parse_listen(text):
        return address
    raise typer.BadParameter("Write a host and a port, such as 127.0.0.1:8765.", param_hint="--listen")


def serve(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A folder of engagements.")] = None,
    config: Config = None,
    listen: Listen = None,
    public_url: Annotated[str | None, typer.Option(metavar="URL", help="Where links start, such as a tunnel.")] = None,
    log_json: Annotated[bool, typer.Option("--log-json", help="Log one JSON object a line.")] = False,
) -> None:
    """Run the gateway: watch the engagements, ask reviewers, and show the board."""
    with loading():
        from gateway.server import Server
        from gateway.services.monitoring.problem_log import ProblemLog

    address = listen_address(listen) if listen else None
    url = parse_url(public_url, bare=True) if public_url else ""
    if url is None:
        raise typer.BadParameter("Write an address such as https://gates.example.com.", param_hint="--public-url")

    def adjust(settings: Settings) -> Settings:
        host, port = address or (settings.host, settings.port)
        return replace(settings, host=host, port=port, public_url=url or settings.public_url)

    logs.configure(as_json=log_json)
    with loading():
        server = Server(source(config, folder, serving=True), adjust=adjust)
    ProblemLog(server.live_summaries)
    server.run(lambda: _announce(server))


def _announce(server: Server) -> None:
    settings = server.gateway.settings
    say(f"Watching {settings.engagements}, listening on {settings.host}:{settings.port}")
    if settings.file is None:
        say(f"There are no settings, so you ({settings.login}) approve, and requests appear here. See `hitl setup`.")
    if server.made_key:
        say(f"Made a new signing key in {settings.state_dir}. `hitl backup` keeps it safe.")
    for warning in (*settings.unknown_names, *server.delivery_service.warnings()):
        say(f"Note: {warning}")
    for person in settings.operators:
        say(f"Board sign-in for {person.name}: {signin_url(server.gateway, person)}")


def signin(who: Operator = None, config: Config = None, folder: FolderOption = None) -> None:
    """Print a new link that signs an operator in to the board."""
    settings = load_existing(config, folder)
    running = running_at(settings.state_dir)
    gateway = Gateway(replace(settings, public_url=running or settings.public_url))
    person = operator(gateway.settings, who)
    say(f"Board sign-in for {person.name}, good for {span(SIGNIN_LIFETIME)}: {signin_url(gateway, person)}")
    if not running:
        say("No gateway is running. The link works once `hitl serve` runs at that address.", file=sys.stderr)
