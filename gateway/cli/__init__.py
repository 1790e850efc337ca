"""The `hitl` program. Only the command that runs is imported, since `hitl check` has to start fast."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Annotated

import typer

from gateway.cli.common import complain
from gateway.core.errors import HitlError
from gateway.version import VERSION

_COMMANDS = {
    "Run the gateway": {"demo": "demo", "init": "init", "serve": "serve", "doctor": "doctor", "signin": "serve"},
    "For the orchestrator": {
        "check": "check",
        "request": "orchestrate",
        "resume": "orchestrate",
        "wait": "orchestrate",
        "status": "status",
        "explain": "explain",
        "repair": "repair",
    },
    "For reviewers and operators": {
        "decide": "decide",
        "remind": "operate",
        "reassign": "operate",
        "revoke": "operate",
        "dismiss": "operate",
        "reopen": "operate",
        "adopt": "adopt",
    },
    "Proof and safekeeping": {
        "verify": "proof",
        "export": "proof",
        "keys": "keys",
        "backup": "backup",
        "restore": "backup",
    },
    "Integrations": {"install": "install", "mcp": "mcp", "token": "token", "schema": "schema"},
}
"""By heading, each command with the module that has a function or a group of that name."""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"hitl-gateway {VERSION}")
        raise typer.Exit


def _top(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Signed human approvals for agent workflows. Start with `hitl demo`."""


def _build(wanted: str) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_top)
    every = not any(wanted in commands for commands in _COMMANDS.values())
    for heading, commands in _COMMANDS.items():
        for name in commands if every else commands.keys() & {wanted}:
            try:
                command = getattr(import_module(f"gateway.cli.{commands[name]}"), name)
            except (ModuleNotFoundError, AttributeError):  # UNTIL ALL COMMANDS EXIST
                if not every:
                    raise
                continue
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=heading)
            else:
                app.command(name, rich_help_panel=heading)(command)
    return app


def _command_first(args: list[str]) -> list[str]:
    """`hitl --config FILE check acme` means `hitl check acme --config FILE`."""
    count = 0
    while count < len(args) and args[count].partition("=")[0] in ("--config", "--dir"):
        count += 1 if "=" in args[count] else 2
    rest = args[count:]
    end = rest.index("--") if "--" in rest else len(rest)
    return [*rest[:end], *args[:count], *rest[end:]]


def main() -> None:
    args = _command_first(sys.argv[1:])
    try:
        _build(args[0] if args else "")(args, prog_name="hitl")
    except HitlError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        complain(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")
        sys.exit(1)
