"""The answer to a gated tool call of Claude Code."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from gateway.core.calls.arguments import canonical_text
from gateway.integrations.client import Client
from gateway.integrations.tool_calls.pauses import refusal
from gateway.services.orchestrator.results import Permit
from gateway.store.files import lock_folder, make_dirs, write_atomic

_RETRY = (
    "This call has not run: it needs a person's approval, and they have been asked. End your turn, and retry later "
    "with exactly the same input. Do not poll, and do not reach the same end in another way."
)


def answer(
    client: Client, engagement: str, event: Mapping[str, Any], *, memory: Path, headless: bool
) -> tuple[Literal["allow", "deny", "defer"], str]:
    """`event` is the hook's input. `memory` is a folder in which delivered outcomes are counted."""
    permit = _permit(client, engagement, event, memory)
    if permit.next == "proceed":
        return "allow", f"Approved by {', '.join(permit.decided_by)}."
    if permit.next == "repair":
        return "deny", f"This call has not run, since nobody can be asked. Tell the user: {' '.join(permit.problems)}"
    if permit.next != "wait":
        return "deny", refusal(permit) or ""
    # An interactive session ignores `defer` and runs the tool, and a subagent drops the call.
    return "defer" if headless and not event.get("agent_id") else "deny", _RETRY


def _permit(client: Client, engagement: str, event: Mapping[str, Any], memory: Path) -> Permit:
    """A retry comes with a new `tool_use_id`, so the id is made of the call itself and of how often it has ended."""
    tool, args, session = event["tool_name"], _arguments(event), event["session_id"]
    name = hashlib.sha256(canonical_text([engagement, session, tool, args]).encode()).hexdigest()[:24]
    make_dirs(folder := memory / name, mode=0o700)
    with lock_folder(folder, timeout=30):
        ended = _count(folder / "ended")
        while True:
            call_id = f"claude-{name}-{ended + 1}"
            permit = client.permit(engagement, tool, args, id=call_id, refs={"session_id": session})
            if permit.next in ("wait", "repair"):
                return permit
            ended += 1
            write_atomic(folder / "ended", b"%d\n" % ended)
            if permit.next != "already_taken":
                return permit


def _count(path: Path) -> int:
    """Losing it repeats a refusal at worst, since the gateway knows which approvals were taken."""
    try:
        return int(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return 0


def _arguments(event: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(event["tool_input"])
    if event["tool_name"] == "Bash":
        # The model's caption changes nothing that runs, and is worded anew in a retry.
        given.pop("description", None)
    return {"input": given, "cwd": event["cwd"]} if given.keys() & {"cwd", "input"} else {**given, "cwd": event["cwd"]}
