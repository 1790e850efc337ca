"""The operator's commands."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import (
    AsJson,
    Config,
    FolderOption,
    GateId,
    Operator,
    Reason,
    Slug,
    complain,
    load,
    print_json,
    say,
)
from gateway.core.record.chain import Record
from gateway.core.settings import Person
from gateway.errors import HitlError
from gateway.services import operate
from gateway.services.context import Gateway
from gateway.services.reading.sources import key_meant
from gateway.store.state.server_lock import running_at

_NOT_RUNNING = "No gateway is running, so the reminder is sent when `hitl serve` next starts."


def _acting(
    slug: str, gate: str, who: str | None, config: Path | None, folder: Path | None
) -> tuple[Gateway, str, Person]:
    gateway = Gateway(load(config, folder))
    by = operate.operator(gateway.settings, who)
    operate.require_covers(by, slug)
    return gateway, key_meant(gateway.settings, slug, gate).name, by


def _report(record: Record, done: str, as_json: bool) -> None:
    if as_json:
        print_json(record.header())
    else:
        say(f"{record.engagement}: {record.last.request.short_name}, round {record.last.number}. {done}")


def dismiss(
    slug: Slug,
    gate: GateId,
    reason: Reason,
    who: Operator = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Record that a gate no longer applies. It then blocks nothing, and is no approval."""
    gateway, gate, by = _acting(slug, gate, who, config, folder)
    snapshot = gateway.snapshot(slug, gate)
    state = snapshot.known_state(gate)
    operate.require_allowed(snapshot, state, "cli")
    if undone := operate.undone_by_dismissing(state):
        complain(undone)
        at_a_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not as_json
        if at_a_terminal and not typer.confirm("Dismiss it all the same?"):
            raise HitlError("Nothing was dismissed.")
    record = operate.dismiss(gateway, slug, gate, by=by, reason=reason, via="cli")
    _report(record, "Dismissed.", as_json)


def reopen(
    slug: Slug,
    gate: GateId,
    reason: Reason,
    who: Operator = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Ask again about a decided gate, in a new round."""
    gateway, gate, by = _acting(slug, gate, who, config, folder)
    record = operate.reopen(gateway, slug, gate, by=by, reason=reason, via="cli")
    _report(record, "Reopened.", as_json)


def remind(
    slug: Slug,
    gate: GateId,
    reason: Reason = "Still waiting for an answer.",
    person: Annotated[str | None, typer.Option(metavar="ID", help="Only this person.")] = None,
    who: Operator = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Message those whom a gate waits for again."""
    gateway, gate, by = _acting(slug, gate, who, config, folder)
    record = operate.remind(gateway, slug, gate, person=person, by=by, reason=reason, via="cli")
    running = running_at(gateway.settings.state_dir)
    _report(record, "The running gateway sends the reminder." if running else _NOT_RUNNING, as_json)


def reassign(
    slug: Slug,
    gate: GateId,
    new: Annotated[str, typer.Option("--to", metavar="PERSON", help="Who takes the place.")],
    reason: Reason,
    old: Annotated[
        str | None, typer.Option("--from", metavar="PERSON", help="Whose place, if several are asked.")
    ] = None,
    who: Operator = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Give an approver's place in the open round to someone else."""
    gateway, gate, by = _acting(slug, gate, who, config, folder)
    record = operate.reassign(gateway, slug, gate, old=old, new=new, by=by, reason=reason, via="cli")
    _report(record, f"Reassigned to {new}.", as_json)


def revoke(
    slug: Slug,
    gate: GateId,
    person: Annotated[str, typer.Option(metavar="ID", help="Whose link.")],
    reason: Reason,
    who: Operator = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """End a person's link and reply code for a gate."""
    gateway, gate, by = _acting(slug, gate, who, config, folder)
    record = operate.revoke(gateway, slug, gate, person=person, by=by, reason=reason, via="cli")
    _report(record, "Revoked. They get no new link until an operator reminds them.", as_json)


def end_standing(
    slug: Slug,
    call_id: Annotated[str, typer.Argument(metavar="ID", help="The id of the call that it was given with.")],
    reason: Reason = "Ended from the command line.",
    who: Operator = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """End a standing approval, so that people are asked about each call again."""
    gateway, name, by = _acting(slug, call_id, who, config, folder)
    record = operate.end_standing(gateway, slug, name, by=by, reason=reason, via="cli")
    _report(record, "Its standing approval has ended.", as_json)
