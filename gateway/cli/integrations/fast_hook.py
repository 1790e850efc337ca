"""`hitl hook` without typer. Claude Code waits for it before tool calls, and most of them are not gated.

Claude Code runs the tool if its hook merely crashes, so every failure here is an answer: deny.
"""

import json
import os
import sys

from gateway.integrations.claude_code import ENGAGEMENT
from gateway.integrations.claude_code.patterns import covers

_FLAGS = ("--gate", "--engagement", "--url", "--config", "--dir")


def _options(args: list[str]) -> tuple[list[str], dict[str, str]]:
    """The patterns, and the other options by flag. Raises `ValueError`."""
    words, patterns, others = iter(args), [], {}
    for word in words:
        flag, equals, value = word.partition("=")
        if flag not in _FLAGS or not (value := value if equals else next(words, "")):
            raise ValueError(f"`{flag}` is not an option of `hitl hook`, or has no value.")
        if flag == "--gate":
            patterns.append(value)
        else:
            others[flag] = value
    return patterns, others


def run_hook(args: list[str]) -> None:
    try:
        answer = _answer(args)
    except Exception as error:
        cause = f"{error}"[:2000]
        answer = "deny", f"This call has not run, because the approval gateway failed. Tell the user: {cause}"
    if answer:
        said = {"hookEventName": "PreToolUse", "permissionDecision": answer[0], "permissionDecisionReason": answer[1]}
        print(json.dumps({"hookSpecificOutput": said}), flush=True)


def _answer(args: list[str]) -> tuple[str, str] | None:
    patterns, options = _options(args)
    if not patterns:
        raise ValueError("`hitl hook` needs a --gate.")
    text = sys.stdin.buffer.read()
    event = json.loads(text)
    call = (event["tool_name"], event["tool_input"], os.getcwd(), event.get("cwd"))
    if not any(covers(pattern, *call) for pattern in patterns):
        return None

    from pathlib import Path

    from gateway.cli.connection import connect
    from gateway.core.request.arguments import read_exactly
    from gateway.integrations.claude_code.gated_call import answer
    from gateway.store.user_state import user_state

    config, folder = (Path(options[flag]) if flag in options else None for flag in ("--config", "--dir"))
    exact = read_exactly(text)
    assert isinstance(exact, dict)
    return answer(
        connect(options.get("--url"), config, folder, existing=True),
        options.get("--engagement", ENGAGEMENT),
        exact,
        memory=user_state("claude-code"),
    )
