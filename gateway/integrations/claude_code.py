"""Setting a project up for Claude Code: a skill, a hook that prints the brief, and the MCP server."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from gateway.core.errors import HitlError
from gateway.store.files import make_dirs, write_atomic

T = TypeVar("T")
SKILL = ".claude/skills/hitl-gateway/SKILL.md"
SETTINGS = ".claude/settings.json"
MCP = ".mcp.json"
_OUR_HOOK = re.compile(r"(hitl'?|-m gateway) install brief\b")


@dataclass(frozen=True, kw_only=True)
class Setup:
    program: Sequence[str]
    """How `hitl` is started."""
    options: Sequence[str]
    """Where the engagements are."""
    remote: bool
    with_mcp: bool

    def line(self, *words: str) -> str:
        return shlex.join([*self.program, *words, *self.options])


def install(project: Path, setup: Setup) -> dict[str, bool]:
    """Whether each file changed. All are read before any is written, so a broken one leaves them all as they were."""
    wanted = {SKILL: _skill(setup).encode(), SETTINGS: _merged(project / SETTINGS, _add_hook, setup)}
    if setup.with_mcp:
        wanted[MCP] = _merged(project / MCP, _add_server, setup)
    changed = {name: _bytes(project / name) != data for name, data in wanted.items()}
    for name in filter(changed.get, wanted):
        # Settings are often a symlink into a repository of dotfiles.
        path = Path(os.path.realpath(project / name))
        make_dirs(path.parent)
        write_atomic(path, wanted[name])
    return changed


def _skill(setup: Setup) -> str:
    tools = "the `hitl` MCP server's tools `check`, `request`, `resume`, `reply` and `status`"
    if setup.remote:
        calls = f"The engagements are on another machine. Use {tools}; send files to review with `upload`."
    else:
        ask = ("--phase", "PHASE", "--title", "TITLE", "--summary", "TEXT", "--artifact", "PATH")
        commands = (
            setup.line("check", "SLUG", "--json"),
            setup.line("request", "SLUG", "GATE", "--attempt", "ID", *ask),
            setup.line("resume", "SLUG", "GATE", "--attempt", "ID", "--digest", "DIGEST", "--json"),
            setup.line("reply", "SLUG", "GATE", "TEXT", "--question", "ID"),
            setup.line("status", "--json"),
        )
        intro = f"Use {tools + ', or ' if setup.with_mcp else ''}these commands from the project's folder."
        calls = "\n".join([f"{intro} PATH is from the engagement's folder.", "", "```sh", *commands, "```"])
    return files(__package__).joinpath("skill.md").read_text("utf-8").replace("{calls}", calls)


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def _merged(path: Path, add: Callable[[dict[str, Any], Setup], None], setup: Setup) -> bytes:
    """The file's own bytes if it has all that is wanted; else its data with ours, in its indentation."""
    before, cure = _bytes(path), "Mend it and run this again; nothing was changed."
    try:
        text = before.decode("utf-8-sig")
        data = _shaped(json.loads(text if text.strip() else "{}", object_pairs_hook=_distinct), dict, "The file")
        as_read = json.dumps(data)
        add(data, setup)
    except json.JSONDecodeError as error:
        raise HitlError(f"This is not JSON: {error.msg}.", cure, file=str(path), line=error.lineno) from None
    except UnicodeDecodeError:
        raise HitlError("This is not UTF-8 text.", cure, file=str(path)) from None
    except HitlError as error:
        raise HitlError(error.problem.message, cure, file=str(path)) from None
    if json.dumps(data) == as_read:
        return before
    indent = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    after = json.dumps(data, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return after.replace("\n", "\r\n" if "\r\n" in text else "\n").encode(errors="backslashreplace")


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise HitlError(f"The key `{key}` is there twice, and saving would lose one.")
        data[key] = value
    return data


def _shaped(value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise HitlError(f"{what} is not a JSON {'object' if kind is dict else 'list'}.")
    return value


def _add_hook(settings: dict[str, Any], setup: Setup) -> None:
    command = f'cd "${{CLAUDE_PROJECT_DIR:-.}}" && {setup.line("install", "brief")} || true'
    hooks = _shaped(settings.setdefault("hooks", {}), dict, "`hooks`")
    groups = _shaped(hooks.setdefault("SessionStart", []), list, "`hooks.SessionStart`")
    for group in groups:
        inside = _shaped(group, dict, "An entry of `hooks.SessionStart`").get("hooks", [])
        for hook in _shaped(inside, list, "The `hooks` of an entry of `hooks.SessionStart`"):
            if isinstance(hook, dict) and _OUR_HOOK.search(str(hook.get("command"))):
                hook["command"] = command
                return
    # With no matcher it also runs after a resume, a clear and a compaction, when the agent has forgotten most.
    groups.append({"hooks": [{"type": "command", "command": command, "timeout": 60}]})


def _add_server(config: dict[str, Any], setup: Setup) -> None:
    servers = _shaped(config.setdefault("mcpServers", {}), dict, "`mcpServers`")
    entry = _shaped(servers.setdefault("hitl", {"type": "stdio", "args": ["mcp"]}), dict, "`mcpServers.hitl`")
    if "mcp" not in _shaped(entry.get("args", []), list, "`mcpServers.hitl.args`"):
        raise HitlError("Another server is named `hitl` already.")
    entry.update(command=setup.program[0], args=[*setup.program[1:], "mcp", *setup.options])
    if setup.remote:
        _shaped(entry.setdefault("env", {}), dict, "`mcpServers.hitl.env`").setdefault("HITL_TOKEN", "${HITL_TOKEN}")
