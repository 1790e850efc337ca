"""`hitl service`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import AsJson, Config, print_json, say, source
from gateway.errors import HitlError
from gateway.services.setup.secrets import keep_exported_secrets, plain_variables
from gateway.services.setup.service import Manager, Service, Systemd, service_for
from gateway.store.state.server_lock import running_at

service = typer.Typer(no_args_is_help=True, help="Keep the gateway running, under launchd or systemd.")
Which = Annotated[Manager | None, typer.Option("--manager", help="Which service manager; else this computer's.")]
Print = Annotated[bool, typer.Option("--print", help="Only show the service's file.")]


def _service(config: Path | None, manager: Manager | None) -> Service:
    if (file := source(config, None).file()) is None:
        raise HitlError("A service needs settings.", "Write them with `hitl setup`, or pass --config.")
    return service_for(file, manager)


@service.callback(invoke_without_command=True)
def _bare(context: typer.Context, only_print: Print = False, manager: Which = None, config: Config = None) -> None:
    if context.invoked_subcommand is None and only_print:
        install(only_print, manager, config)
    elif context.invoked_subcommand is None or only_print or manager or config:
        raise typer.BadParameter("Name install, status or uninstall first, and put the options after it.")


@service.command()
def install(only_print: Print = False, manager: Which = None, config: Config = None) -> None:
    """Start the gateway now, at each login, and again whenever it ends."""
    found = _service(config, manager)
    settings = source(found.config, None).load()
    found = replace(found, variables=plain_variables(settings))
    if only_print:
        say(found.text().rstrip("\n"))
        return
    by_hand = running_at(settings.state_dir) and not found.is_running()
    if kept := keep_exported_secrets(source(found.config, None)):
        say(f"A service does not see your shell's variables, so the state folder's secrets.env has {', '.join(kept)}.")
    found.install()
    say(f"Installed and started {found.file}")
    say(f"`hitl signin` sends you a link to the board. To read the log: {found.log}")
    if by_hand:
        say("A gateway that was started by hand is running. The service takes over when you stop it.")
    if isinstance(found, Systemd):
        say("To keep it running while you are logged out: loginctl enable-linger")


@service.command()
def status(as_json: AsJson = False, manager: Which = None, config: Config = None) -> None:
    """Say whether the service is installed and running. Exits 1 unless its gateway is."""
    found = _service(config, manager)
    installed = found.file.exists()
    started = installed and found.is_running()
    url = running_at(source(found.config, None).load().state_dir)
    if as_json:
        print_json({"installed": installed, "running": bool(started and url), "url": url, "file": str(found.file)})
    elif not installed:
        say("The service is not installed. `hitl service install` does that.")
    elif started and url:
        say(f"The service is running, at {url}")
    else:
        say(f"The service is installed, but its gateway is not running. The log says why: {found.log}")
    if url and not (started or as_json):
        say(f"A gateway that was started by hand is running, at {url}")
    raise typer.Exit(0 if started and url else 1)


@service.command()
def uninstall(manager: Which = None, config: Config = None) -> None:
    """Stop the service and remove its file. The settings, the state folder and the records stay."""
    found = _service(config, manager)
    if not found.file.exists():
        say("The service is not installed.")
        return
    found.uninstall()
    say(f"Stopped the service and removed {found.file}")
