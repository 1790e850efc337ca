"""`hitl install`."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import typer

import gateway
from gateway.cli.integrations.mcp import GET_EXTRA, Url, connect, one_place
from gateway.cli.options import AsJson, Config, FolderOption, load, print_json, say
from gateway.core.errors import HitlError

install = typer.Typer(help="Set up an agent to use the gateway.", no_args_is_help=True)


def _program() -> list[str]:
    """A bare `hitl` suits a whole team, but a virtual environment may not be active when the agent starts."""
    own, found = Path(sysconfig.get_path("scripts")) / "hitl", shutil.which("hitl")
    if not own.exists():
        return [sys.executable, "-P", "-m", "gateway"]
    shared = found and own.samefile(found) and (Path(found) != own or sys.prefix == sys.base_prefix)
    return ["hitl" if shared else str(own)]


@install.command("claude-code")
def claude_code(url: Url = None, as_json: AsJson = False, config: Config = None, folder: FolderOption = None) -> None:
    """Add a skill, a SessionStart hook and the MCP server to the project in this folder."""
    from gateway.integrations import claude_code as claude

    one_place(url, config, folder)
    with_mcp = find_spec("mcp") is not None
    if url:
        if not with_mcp:
            raise HitlError("An agent reaches a remote gateway through MCP.", GET_EXTRA)
        try:
            gateway.Client.remote(url, "unused")
        except gateway.GatewayError as error:
            raise typer.BadParameter(str(error), param_hint="--url") from None
        options = ["--url", url]
    else:
        load(config, folder)
        places = {"--config": config or os.environ.get("HITL_CONFIG"), "--dir": folder}
        options = [word for flag, path in places.items() if path for word in (flag, os.path.relpath(path))]
    setup = claude.Setup(program=_program(), options=options, remote=bool(url), with_mcp=with_mcp)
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
def brief(url: Url = None, config: Config = None, folder: FolderOption = None) -> None:
    """Print what the SessionStart hook tells the agent. It always exits 0."""
    try:
        from gateway.integrations.startup_brief import briefing

        say(briefing(connect(url, config, folder)))
    except Exception as error:  # Whatever it is, the agent should hear of it and still start.
        say(f"Approval gates could not be read, so take nothing as approved. {str(error)[:2000]}")
