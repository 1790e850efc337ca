"""The arguments of a shell command's call: the command, its working folder, and the files that it names."""

from __future__ import annotations

from gateway.core.request.arguments import canonical_text, read_exactly
from gateway.core.request.call import Call

TOOL = "shell"
FILES = "files"
"""The argument that maps each file to its hash."""
TEXT_OF = "text of "
"""With a file's name after it, this names the argument that shows the file."""


def is_same_command(first: Call, second: Call) -> bool:
    """Say whether two calls run one command in one folder, whatever its files held each time."""
    return first.tool == second.tool == TOOL and _without_files(first) == _without_files(second)


def _without_files(call: Call) -> str:
    args = read_exactly(call.args)
    if not isinstance(args, dict) or not {"command", "cwd"} <= args.keys():
        return call.args
    # As text, because Python would take `true` and `1` for equal.
    return canonical_text({name: args[name] for name in args if name != FILES and not name.startswith(TEXT_OF)})
