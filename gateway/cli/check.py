"""`hitl check`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from gateway.cli.common import AsJson, Config, Folder, Slug, load, print_json, say
from gateway.core.errors import HitlError
from gateway.services import check as service
from gateway.services.brief import brief

OneGate = Annotated[str | None, typer.Option("--gate", metavar="ID", help="Judge this gate alone.")]


def finish(slug: str, run: Callable[[], service.Report], as_json: bool) -> NoReturn:
    """Print a report and exit with its code. With --json there is an object also when it cannot tell."""
    try:
        report = run()
    except HitlError as error:
        if as_json:
            print_json(service.cannot_tell(slug, error).data)
        raise
    if as_json:
        print_json(report.data)
    else:
        say(brief(report.data))
    raise typer.Exit(report.exit_code)


def check(
    slug: Slug, gate: OneGate = None, as_json: AsJson = False, config: Config = None, folder: Folder = None
) -> None:
    """Say what to do next. Exits 0 proceed, 10 wait, 11 revise, 12 stop, 13 repair, 1 cannot tell."""
    finish(slug, lambda: service.check(load(config, folder), slug, gate), as_json)
