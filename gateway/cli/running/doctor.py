"""`hitl doctor`."""

from __future__ import annotations

import logging
from dataclasses import asdict
from typing import Annotated

import typer

from gateway import logs
from gateway.cli.options import AsJson, Config, FolderOption, print_json, say, source


def doctor(
    send: Annotated[str | None, typer.Option(metavar="PERSON", help="Send a test to each of their addresses.")] = None,
    gate: Annotated[str | None, typer.Option(metavar="SLUG/GATE", help="Show who would be asked there.")] = None,
    config: Config = None,
    folder: FolderOption = None,
    as_json: AsJson = False,
) -> None:
    """Check the settings, addresses, credentials and public address. Exits 1 if something fails."""
    from gateway.services.context import real_time
    from gateway.services.doctor.examine import examine

    slug, _, gate_id = (gate or "").partition("/")
    if gate is not None and not (slug and gate_id):
        raise typer.BadParameter("Write the engagement and the gate, such as acme/design-signoff.", param_hint="--gate")
    logs.configure(level=logging.WARNING)
    about = (slug, gate_id) if gate else None
    findings = []
    for finding in examine(source(config, folder, serving=True), real_time(), send=send, gate=about):
        findings.append(finding)
        if not as_json:
            say(str(finding))
    healthy = all(finding.status != "failed" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [*map(asdict, findings)]})
    raise typer.Exit(0 if healthy else 1)
