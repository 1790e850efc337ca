"""`hitl repair`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from gateway.cli.options import AsJson, Config, FolderOption, Slug, load, print_json, say
from gateway.errors import Problem
from gateway.services.orchestrator import repair as service


def repair(
    slug: Slug,
    apply: Annotated[bool, typer.Option("--apply", help="Make the fixes. Without it, nothing changes.")] = False,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Show the safe fixes to a manifest. It never marks work approved. Exits 13 if a problem is left for a person."""
    report = service.repair(load(config, folder), slug, apply=apply)
    if as_json:
        print_json(report.data)
    else:
        say("\n".join(_lines(report.data)))
    raise typer.Exit(int(report.exit_code))


def _lines(data: Mapping[str, Any]) -> Iterator[str]:
    states = {"applied": "repaired", "fixes": "some fixes are safe to make", "left": "no fix is safe to make"}
    headline = next((words for key, words in states.items() if data[key]), "nothing to repair")
    yield f"{data['engagement']}: {headline}"
    sections = {
        "Fixes": [fix["message"] for fix in data["fixes"]],
        "Changes": data["diff"].splitlines(),
        "Left for a person": [str(Problem(**problem)) for problem in data["left"]],
        "Notices": data["notices"],
    }
    for heading, items in sections.items():
        if items:
            yield from ("", heading, *("  " + "\n      ".join(item.splitlines()) for item in items))
    if data["applied"]:
        yield f"\n`hitl check` now says {data['next']}."
    elif data["fixes"]:
        yield f"\nNothing was changed. Add --apply to make these fixes; `hitl check` will then say {data['next']}."
