"""`hitl install`."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

import gateway
from gateway.cli.commands import build
from gateway.cli.connection import connect, one_place
from gateway.cli.integrations.mcp import GET_EXTRA
from gateway.cli.options import AsJson, Config, FolderOption, Url, load, load_existing, print_json, say
from gateway.errors import HitlError
from gateway.integrations.claude_code import patterns
from gateway.store.engagement.names import engagement_around, is_slug

Gates = Annotated[
    list[str] | None,
    typer.Option("--gate", metavar="PATTERN", help="Calls to approve, as 'Bash(git push*)'. Repeat for more."),
]
Engagement = Annotated[str | None, typer.Option(metavar="SLUG", help="The one engagement that the agent works on.")]

install = typer.Typer(help="Set up an agent to use the gateway.", no_args_is_help=True)


def _program() -> list[str]:
    """A bare `hitl` suits a whole team, but a virtual environment may not be active when the agent starts."""
    own, found = Path(sysconfig.get_path("scripts")) / "hitl", shutil.which("hitl")
    if not own.exists():
        return [sys.executable, "-P", "-m", "gateway"]
    shared = found and own.samefile(found) and (Path(found) != own or sys.prefix == sys.base_prefix)
    return ["hitl" if shared else str(own)]


def _commands_for_people() -> list[str]:
    """Return every command that the help does not list for the orchestrator, so that a new one is denied too."""
    commands = typer.main.get_group(build("")).commands
    return [name for name in commands if getattr(commands[name], "rich_help_panel", "") != "For the orchestrator"]


@install.command("claude-code")
def claude_code(
    gates: Gates = None,
    engagement: Engagement = None,
    url: Url = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Add a skill, hooks, deny rules and the MCP server to the project in this folder."""
    from gateway.integrations.claude_code import install as claude
    from gateway.integrations.claude_code.deny_rules import deny_rules

    for pattern in gates or ():
        try:
            patterns.check_new(pattern)
        except ValueError as error:
            raise typer.BadParameter(str(error), param_hint="--gate") from None
    if engagement is not None and not is_slug(engagement):
        raise typer.BadParameter("Use a folder name such as acme-corp.", param_hint="--engagement")
    one_place(url, config, folder)
    with_mcp = find_spec("mcp") is not None
    if url:
        if not with_mcp:
            raise HitlError("An agent reaches a remote gateway through MCP.", GET_EXTRA)
        try:
            gateway.Client.remote(url, "unused")
        except gateway.GatewayError as error:
            raise typer.BadParameter(str(error), param_hint="--url") from None
        settings, options = None, ["--url", url]
    else:
        settings = (load_existing if gates else load)(config, folder)
        places = {"--config": config or os.environ.get("HITL_CONFIG"), "--dir": folder}
        options = [word for flag, path in places.items() if path for word in (flag, os.path.relpath(path))]
    setup = claude.Setup(
        program=_program(),
        options=options,
        remote=bool(url),
        with_mcp=with_mcp,
        gates=gates or (),
        engagement=engagement,
        denied=deny_rules(Path.cwd(), settings, _commands_for_people()),
    )
    changed = claude.install(Path.cwd(), setup)
    if as_json:
        print_json({"changed": changed})
        return
    for name, did in changed.items():
        say(f"{'Wrote' if did else 'Up to date:'} {name}")
    if not with_mcp:
        say(f"The skill will use commands. For MCP tools too, run this again after this step. {GET_EXTRA}")
    if any(changed.values()):
        say(f"Start Claude Code here{', with HITL_TOKEN set' if url else ''}.")


@install.command()
def brief(engagement: Engagement = None, url: Url = None, config: Config = None, folder: FolderOption = None) -> None:
    """Print what the SessionStart hook tells the agent. It always exits 0."""
    try:
        from gateway.integrations.claude_code.startup_brief import briefing

        only = engagement or os.environ.get("HITL_ENGAGEMENT") or (None if url else _started_inside(config, folder))
        say(briefing(connect(url, config, folder), only))
    except Exception as error:  # Whatever it is, the agent should hear of it and still start.
        say(f"Approval gates could not be read, so take nothing as approved. {str(error)[:2000]}")


def _started_inside(config: Path | None, folder: Path | None) -> str | None:
    # The hook has just left the agent's working folder for the project's.
    left = os.environ.get("OLDPWD") if os.environ.get("CLAUDE_PROJECT_DIR") else None
    settings = load(config, folder)
    return engagement_around(settings, os.getcwd()) or (engagement_around(settings, left) if left else None)


def hook(
    gates: Gates = None,
    engagement: Engagement = None,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Answer Claude Code's PreToolUse event on standard input. `hitl install claude-code --gate` sets this up."""
    raise typer.BadParameter("Put the options after `hitl hook`.")
