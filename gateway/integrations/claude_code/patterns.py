"""Which tool calls a pattern such as `Bash(git push*)` covers. In doubt it covers a call, so that a person is asked.

This runs before tool calls that are not gated too, so it imports next to nothing.
"""

import os
import re

_QUOTES = {ord(mark): None for mark in "\"'\\"}
_BREAKS = {ord(mark): "\n" for mark in ";&|(){}`"}
_PATH_KEYS = ("file_path", "notebook_path", "path")


def split(pattern: str) -> tuple[str, str]:
    """The tool's name and what its input must match, each with `*` for any text. Raises `ValueError`."""
    tool, bracket, rest = pattern.strip().partition("(")
    plain = tool.isascii() and tool.translate({ord(mark): "x" for mark in "_-*"}).isalnum()
    if not plain or (bracket and not (rest.endswith(")") and rest[:-1].strip())):
        raise ValueError(f"`{pattern}` is not a pattern. Write Tool or Tool(text), such as 'Bash(git push*)'.")
    if rest.startswith("domain:"):
        raise ValueError(f"`{pattern}` would match nothing. Match the address, as in 'WebFetch(*example.com*)'.")
    if tool.startswith("mcp__") and tool.count("__") == 1 and "*" not in tool:
        tool += "__*"
    return tool, rest[:-1].strip() or "*"


def covers(pattern: str, tool: str, given: dict[str, object], folder: str) -> bool:
    """`folder` is the project's, from which a relative path in the pattern starts."""
    name, wanted = split(pattern)
    if not _fits(name, tool):
        return False
    if wanted == "*":
        return True
    if isinstance(command := given.get("command"), str):
        return _in_command(wanted, command)
    texts = [value for value in given.values() if isinstance(value, str)]
    for path in (value for key in _PATH_KEYS if isinstance(value := given.get(key), str)):
        for resolve in (os.path.abspath, os.path.realpath):
            try:
                whole = resolve(os.path.join(folder, os.path.expanduser(path)))
            except ValueError:  # It holds a NUL or half a surrogate pair, and the tool may cut it off there.
                return True
            texts += [whole, inside := os.path.relpath(whole, resolve(folder)), f"./{inside}", f"/{inside}"]
    wanted = os.path.expanduser(wanted.replace("**/", "*"))
    return any(_fits(wanted, text) for text in texts)


def _in_command(wanted: str, command: str) -> bool:
    """From any word on, so that `sudo`, `env`, `xargs`, `sh -c`, a loop or a path before the program hides nothing."""
    wanted = " ".join(wanted.translate(_QUOTES).split())
    forms = [wanted[:-2], f"{wanted[:-2]} *"] if wanted.endswith((":*", " *")) else [wanted]
    text = command.replace("\\\n", "").replace("$'", "'").translate(_QUOTES)
    parts = text.translate(_BREAKS).splitlines()
    if "<" in text or ">" in text:
        parts += [re.sub(r"(?<![0-9])[0-9]*[<>]+[ \t]*[^\s<>]*", " ", part) for part in parts]
    lines = [" " + " ".join(part.split()) for part in (text, *parts)]
    return any(_fits(f"*{start}{form}", line) for form in forms for start in " /" for line in lines)


def _fits(pattern: str, text: str) -> bool:
    first, *pieces = pattern.split("*")
    if not pieces or not text.startswith(first):
        return text == pattern
    at = len(first)
    for piece in pieces[:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.endswith(pieces[-1], at)
