"""`hitl repair`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from gateway.cli.options import AsJson, Config, FolderOption, Slug, load, print_json, say
from gateway.services.orchestrator import repair as service


def repair(
    slug: Slug,
    apply: Annotated[bool, typer.Option("--apply", help="Make the fixes. Without it, nothing changes.")] = False,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Show the safe fixes to a manifest. It never marks work approved. Exits 13 if a problem is left for a person."""
    repairs = service.repair(load(config, folder), slug, apply=apply)
    if as_json:
        print_json(_json(repairs))
    else:
        say("\n".join(_lines(repairs)))
    raise typer.Exit(int(repairs.exit_code))


def _json(repairs: service.Repairs) -> dict[str, object]:
    fixes = [{"kind": fix.kind, "message": fix.message, "gate": fix.gate, "phase": fix.phase} for fix in repairs.fixes]
    return {
        **vars(repairs),
        "fixes": fixes,
        "left": [*map(asdict, repairs.left)],
        "notices": [*map(str, repairs.notices)],
    }


def _headline(repairs: service.Repairs) -> str:
    if repairs.fixes:
        return "repaired" if repairs.applied else "some fixes are safe to make"
    return "no fix is safe to make" if repairs.left else "nothing to repair"


def _lines(repairs: service.Repairs) -> Iterator[str]:
    yield f"{repairs.engagement}: {_headline(repairs)}"
    sections = {
        "Fixes": [fix.message for fix in repairs.fixes],
        "Changes": repairs.diff.splitlines(),
        "Left for a person": [*map(str, repairs.left)],
        "Notices": [*map(str, repairs.notices)],
    }
    for heading, items in sections.items():
        if items:
            yield from ("", heading, *("  " + "\n      ".join(item.splitlines()) for item in items))
    if repairs.applied:
        yield f"\n`hitl check` now says {repairs.next}."
    elif repairs.fixes:
        yield f"\nNothing was changed. Add --apply to make these fixes; `hitl check` will then say {repairs.next}."
