"""`hitl explain`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from gateway.cli.options import AsJson, Config, FolderOption, Slug, load, print_json, say
from gateway.presentation.results import to_json
from gateway.services.orchestrator import explain as service
from gateway.services.orchestrator.explain_call import CallExplained, explain_call
from gateway.text import listing


def explain(
    slug: Slug,
    gate: Annotated[str | None, typer.Option("--gate", metavar="ID", help="Only this gate.")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="Explain a call of this tool instead.")] = None,
    args: Annotated[str | None, typer.Option(metavar="JSON", help="That call's arguments.")] = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Say what the gateway read, from which line, why each gate is or is not open, and who is asked."""
    if (tool is None and args is not None) or (tool is not None and gate is not None):
        raise typer.BadParameter("For a call, give --tool and --args, and no --gate.")
    if tool is not None:
        _show_call(explain_call(load(config, folder), slug, tool, args or "{}", datetime.now(UTC)), as_json)
        return
    data = service.explain(load(config, folder), slug, gate, datetime.now(UTC))
    if as_json:
        print_json(data)
    else:
        # A line break in a name or a comment must not start what looks like a line of ours.
        say("\n".join("\n        ".join(line.splitlines()) for line in _lines(data)))
    raise typer.Exit(0 if data["readable"] else 1)


def _show_call(explained: CallExplained, as_json: bool) -> None:
    if as_json:
        print_json(to_json(explained))
        return
    say(f"{explained.engagement}: `hitl permit` would say {explained.next}. {explained.why}")
    for policy in explained.policies:
        say(f"  The policy at line {policy.line} {'applies' if policy.applies else 'does not apply'}. {policy.why}")
    if explained.line is None:
        say("  No policy applies, so the operators approve.")


def _lines(data: Mapping[str, Any]) -> Iterator[str]:
    yield f"{data['engagement']}: `hitl check` says {data['next']}"
    yield f"  Manifest  {data['manifest']}"
    yield f"  Settings  {data['settings'] or 'none, so the local operator approves'}"
    if data["current_phase"]:
        yield f"  Phase     {data['current_phase']}"
    if data["run"]:
        yield f"  Run       {_place(data['run'])}"
    if data["phases"]:
        yield from ("", "Phases")
    for phase in data["phases"]:
        after = f", after {listing(phase['depends_on'])}" if phase["depends_on"] else ""
        yield f"  {phase['id']}: {phase['state']}{after}. {phase['reason'] or ''}".rstrip()
        yield f"    {_place(phase)}"
    for gate in data["gates"]:
        yield from (
            "",
            f"Gate {gate['gate']}: {gate['status'].replace('_', ' ')}, {'' if gate['open'] else 'not '}open",
        )
        yield from (f"  {label:10}{text}" for label, text in _gate(gate))
    for heading in ("problems", "notices"):
        if data[heading]:
            yield from ("", heading.title(), *(f"  {text}" for text in data[heading]))


def _place(place: Mapping[str, Any]) -> str:
    status = f"says `{place['status']}`" if place["status"] else "has no status"
    unread = f"; line {line} speaks of an approval, and is not read" if (line := place["unread_halt_line"]) else ""
    return f"line {place['line']}: {place['key']} {status}, read as {place['read_as']}{unread}"


def _gate(gate: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Why", gate["why"]
    yield "Title", gate["title"]
    if gate["reason"]:
        yield "Reason", gate["reason"]
    yield from (("Read", _place(place)) for place in gate["places"])
    for file in gate["artifacts"]:
        facts = file["problem"] or f"{file['path']} ({file['size']:,} bytes, sha256 {file['sha256'][:12]})"
        yield "Artifact", f"line {file['line']}: {facts}"
    if record := gate["record"]:
        yield "Record", f"{record['file']}, round {record['round']}, {record['status'].replace('_', ' ')}"
    policy = gate["policy"]
    yield (
        "Policy",
        f"line {policy['line']} of the settings" if policy["line"] else "none matches, so the operators approve",
    )
    for index, stage in enumerate(policy["stages"]):
        who = f"{stage['quorum']} of {', '.join(stage['approvers'])}" if stage["approvers"] else "nobody"
        yield "Then" if index else "Asks", f"{who} ({stage['name']})" if stage["name"] else who
    if policy["barred"]:
        yield "Not", f"{listing(policy['barred'])}, who requested it"
    if policy["decide_via"]:
        yield "Only by", listing(policy["decide_via"], "or")
    if policy["require"]:
        yield "Requires", "a passkey for each approval"
    if gate["waiting_on"]:
        yield "Waits on", listing(gate["waiting_on"])
