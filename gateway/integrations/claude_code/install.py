"""Setting a project up for Claude Code: a skill, the hooks, deny rules and the MCP server."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from gateway.errors import HitlError
from gateway.integrations.claude_code import LOCAL_SETTINGS, MCP, SETTINGS, SKILL
from gateway.integrations.claude_code.patterns import tools_of
from gateway.store.files import make_dirs, write_atomic

T = TypeVar("T")
_OUR_BRIEF = re.compile(r"(hitl'?|-m gateway) install brief\b")
_OUR_GATE = re.compile(r"(hitl'?|-m gateway) hook --")
_IN_PROJECT = 'cd "${CLAUDE_PROJECT_DIR:-.}"'


@dataclass(frozen=True, kw_only=True)
class Setup:
    program: Sequence[str]
    """How `hitl` is started."""
    options: Sequence[str]
    """Where the engagements are."""
    remote: bool
    with_mcp: bool
    gates: Sequence[str] = ()
    """Patterns of the tool calls that need approval."""
    engagement: str | None = None
    denied: Sequence[str] = ()
    """Claude Code's deny rules for what is not the agent's to do."""

    def line(self, *words: str) -> str:
        return shlex.join([*self.program, *words, *self.options])


def install(project: Path, setup: Setup) -> dict[str, bool]:
    """Whether each file changed. All are read before any is written, so a broken one leaves them all as they were."""
    wanted = {SKILL: _skill(setup).encode(), SETTINGS: _merged(project / SETTINGS, _add_settings, setup)}
    if setup.with_mcp:
        wanted[MCP] = _merged(project / MCP, _add_server, setup)
        wanted[LOCAL_SETTINGS] = _merged(project / LOCAL_SETTINGS, _allow_server, setup)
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


def _add_settings(settings: dict[str, Any], setup: Setup) -> None:
    _add_hooks(settings, setup)
    permissions = _shaped(settings.setdefault("permissions", {}), dict, "`permissions`")
    rules = _shaped(permissions.setdefault("deny", []), list, "`permissions.deny`")
    rules += [rule for rule in dict.fromkeys(setup.denied) if rule not in rules]


def _add_hooks(settings: dict[str, Any], setup: Setup) -> None:
    """Patterns and the engagement of an earlier install are kept, so that installing again never lifts a gate."""
    starts, start = _ours(settings, "SessionStart", _OUR_BRIEF)
    named = [setup.engagement] if setup.engagement else _values(start, "--engagement")[-1:]
    engagement = [word for slug in named for word in ("--engagement", slug)]
    brief = f"{_IN_PROJECT} && {setup.line('install', 'brief', *engagement)} || true"
    if start:
        start["command"] = brief
    else:
        # With no matcher it also runs after a resume, a clear and a compaction, when the agent has forgotten most.
        starts.append({"hooks": [{"type": "command", "command": brief, "timeout": 60}]})
    if setup.gates or "PreToolUse" in settings["hooks"]:
        _add_gates(settings, setup, engagement)


def _add_gates(settings: dict[str, Any], setup: Setup, engagement: Sequence[str]) -> None:
    groups, hook = _ours(settings, "PreToolUse", _OUR_GATE)
    if not (gates := [*dict.fromkeys([*_values(hook, "--gate"), *setup.gates])]):
        return
    if hook is None:
        hook = {"type": "command", "timeout": 120}
        groups.append({"hooks": [hook]})
    line = setup.line("hook", *(word for gate in gates for word in ("--gate", gate)), *engagement)
    # Any exit code but 2 lets the tool run, and so does a timeout without `onFailure`.
    hook.update(command=f"{_IN_PROJECT} && {line} || exit 2", onFailure="block")
    try:
        tools = dict.fromkeys(tool.replace("*", ".*") for gate in gates for tool in tools_of(gate))
    except ValueError as error:
        raise HitlError(str(error)) from None
    group = next(group for group in groups if hook in group.get("hooks", []))
    if len(group["hooks"]) > 1:
        group["hooks"].remove(hook)
        groups.append(group := {"hooks": [hook]})
    group["matcher"] = f"^({'|'.join(tools)})$"


def _ours(settings: dict[str, Any], event: str, mark: re.Pattern[str]) -> tuple[list[Any], dict[str, Any] | None]:
    """The event's entries, and the hook among them that an earlier install wrote."""
    hooks = _shaped(settings.setdefault("hooks", {}), dict, "`hooks`")
    groups = _shaped(hooks.setdefault(event, []), list, f"`hooks.{event}`")
    for group in groups:
        inside = _shaped(group, dict, f"An entry of `hooks.{event}`").get("hooks", [])
        for hook in _shaped(inside, list, f"The `hooks` of an entry of `hooks.{event}`"):
            if isinstance(hook, dict) and mark.search(str(hook.get("command"))):
                return groups, hook
    return groups, None


def _values(hook: dict[str, Any] | None, flag: str) -> list[str]:
    try:
        words = shlex.split(hook["command"]) if hook else []
    except ValueError:
        raise HitlError("The command of the gateway's hook has an unclosed quote.") from None
    words = [part for word in words for part in (word.split("=", 1) if word.startswith(f"{flag}=") else [word])]
    return [value for word, value in pairwise(words) if word == flag]


def _allow_server(settings: dict[str, Any], _: Setup) -> None:
    """In the local settings, since the shared ones grant nothing until someone has trusted the folder."""
    permissions = _shaped(settings.setdefault("permissions", {}), dict, "`permissions`")
    for holder, key, wanted in ((permissions, "allow", "mcp__hitl"), (settings, "enabledMcpjsonServers", "hitl")):
        if wanted not in _shaped(holder.setdefault(key, []), list, f"`{key}`"):
            holder[key].append(wanted)


def _add_server(config: dict[str, Any], setup: Setup) -> None:
    servers = _shaped(config.setdefault("mcpServers", {}), dict, "`mcpServers`")
    entry = _shaped(servers.setdefault("hitl", {"type": "stdio", "args": ["mcp"]}), dict, "`mcpServers.hitl`")
    if "mcp" not in _shaped(entry.get("args", []), list, "`mcpServers.hitl.args`"):
        raise HitlError("Another server is named `hitl` already.")
    entry.update(command=setup.program[0], args=[*setup.program[1:], "mcp", *setup.options])
    if setup.remote:
        _shaped(entry.setdefault("env", {}), dict, "`mcpServers.hitl.env`").setdefault("HITL_TOKEN", "${HITL_TOKEN}")
