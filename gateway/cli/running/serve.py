"""`hitl serve` and `hitl signin`."""

from __future__ import annotations

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gateway import logs
from gateway.cli.options import Config, FolderOption, Operator, load_existing, say, source
from gateway.core.settings import Person, Settings
from gateway.core.settings.channels import parse_url
from gateway.core.settings.people import CONSOLE
from gateway.core.settings.top_level import parse_listen
from gateway.services.access.links import signin_url
from gateway.services.context import Gateway
from gateway.services.delivery.sending_links import send_signin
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
        if settings.console_serves(person):
            say(f"Board sign-in for {person.name}: {signin_url(server.gateway, person)}")
    if not all(map(settings.console_serves, settings.operators)):
        say(f"The board is at {settings.url}. `hitl signin` sends an operator a link to it, by their own channel.")


def signin(who: Operator = None, config: Config = None, folder: FolderOption = None) -> None:
    """Send an operator a new link that signs them in to the board."""
    gateway = Gateway(load_existing(config, folder))
    person = operator(gateway.settings, who)
    with closing(gateway.database):
        send_signin(gateway, person)
    say_where_it_goes(gateway.settings, person)


def say_where_it_goes(settings: Settings, person: Person) -> None:
    """Say by which channel a person's link leaves, and when."""
    channel = next(iter(person.addresses), CONSOLE)
    where = "appears where `hitl serve` runs" if channel == CONSOLE else f"goes to them by {channel}"
    say(f"The link for {person.name} {where}.")
    if not running_at(settings.state_dir):
        say("No gateway is running. It leaves once `hitl serve` runs.", file=sys.stderr)
