"""The answer to a gated tool call of Claude Code."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from gateway.core.calls.commands import FILES
from gateway.integrations.claude_code.patterns import SHELLS
from gateway.integrations.claude_code.shell_words import words_of
from gateway.integrations.client import Client
from gateway.integrations.repeated_calls import RepeatedCall
from gateway.integrations.tool_calls.command_files import named_files
from gateway.integrations.tool_calls.earlier_calls import permit_if_recorded
from gateway.integrations.tool_calls.pauses import refusal
from gateway.presentation.results import Permit

_RETRY = (
    "This call has not run: it needs a person's approval, and they have been asked. End your turn, and retry later "
    "with exactly the same input. Do not poll, and do not reach the same end in another way."
)


def answer(
    client: Client, engagement: str, event: Mapping[str, Any], *, memory: Path
) -> tuple[Literal["allow", "deny"], str]:
    """Return the hook's decision and its reason. `memory` is a folder in which delivered outcomes are counted.

    It never defers, because Claude Code may ignore that, as in a turn with several calls, and then runs the tool.
    """
    permit = _permit(client, engagement, event, memory)
    if permit and permit.covered_by:
        return "allow", f"Covered by the standing approval of the call {permit.covered_by}."
    if permit:
        return "allow", f"Approved by {', '.join(permit.decided_by)}."
    if permit.next == "repair":
        return "deny", f"This call has not run, since nobody can be asked. Tell the user: {' '.join(permit.problems)}"
    return "deny", _RETRY if permit.next == "wait" else refusal(permit) or ""


def _permit(client: Client, engagement: str, event: Mapping[str, Any], memory: Path) -> Permit:
    """Ask about the call, or find the request of an earlier try, which had another `tool_use_id`."""
    tool, session = event["tool_name"], event["session_id"]
    args = _arguments(event, with_caption=tool != "Bash")
    call = RepeatedCall(memory, "claude", [engagement, session, tool, args])
    if tool in SHELLS:
        # Release 0.2.0 asked about a command without its files, under ids that no new call gets.
        earlier = call.next_outcome(lambda id: permit_if_recorded(client, engagement, tool, args, id=id))
        if earlier is not None:
            return earlier
        args = _command_arguments(event)
        call = RepeatedCall(memory, "claude", [engagement, session, tool, args, FILES])
    return call.next_outcome(lambda id: client.permit(engagement, tool, args, id=id, refs={"session_id": session}))


def _command_arguments(event: Mapping[str, Any]) -> dict[str, Any]:
    """Add the hash of each file that the command names. Their text stays out, since a pattern may guard just that."""
    args, words = _arguments(event, with_caption=False), words_of(str(event["tool_input"].get("command", "")))
    hashes = {file.name: file.fingerprint for file in named_files(words, event["cwd"])}
    return {**args, FILES: hashes} if hashes else args


def _arguments(event: Mapping[str, Any], *, with_caption: bool) -> dict[str, Any]:
    given = dict(event["tool_input"])
    if not with_caption:
        # The model's caption of a command changes nothing that runs, and is worded anew in a retry.
        given.pop("description", None)
    return {"input": given, "cwd": event["cwd"]} if given.keys() & {"cwd", "input"} else {**given, "cwd": event["cwd"]}
