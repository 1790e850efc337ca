"""`hitl check` as orchestrators type it, without typer, whose start-up takes longer than all the rest."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from gateway.cli.console import discard_output, load, print_json, say
from gateway.core.check.own_request import Own
from gateway.errors import HitlError
from gateway.presentation.check_text import brief
from gateway.services.orchestrator import check as service


def finish(slug: str, run: Callable[[], service.Report], as_json: bool) -> NoReturn:
    """Print a report and exit with its code. With --json there is an object also when it cannot tell."""
    try:
        report = run()
    except HitlError as error:
        if as_json:
            print_json(service.cannot_tell(slug, error).data)
        raise
    try:
        if as_json:
            print_json(report.data)
        else:
            say(brief(report.data))
    except BrokenPipeError:
        # The exit code is the answer, however much of the text was wanted.
        discard_output()
    sys.exit(report.exit_code)


def run_check(
    slug: str, gate: str | None, own: Own, as_json: bool, config: Path | None, folder: Path | None
) -> NoReturn:
    finish(slug, lambda: service.check(load(config, folder), slug, gate, own), as_json)


def run_if_plain(args: list[str]) -> None:
    """Takes what follows `check`. It returns unless all is in order, so that help and usage errors are typer's."""
    words, slugs, given, as_json = iter(args), [], {}, False
    for word in words:
        name, equals, value = word.partition("=")
        if word == "--json":
            as_json = True
        elif name in ("--gate", "--attempt", "--digest", "--config", "--dir"):
            given[name] = value if equals else next(words, "")
        else:
            slugs.append(word)
    if len(slugs) == 1 and not slugs[0].startswith("-") and all(given.values()):
        config, folder = (Path(given[name]) if name in given else None for name in ("--config", "--dir"))
        try:
            own = Own.named(given.get("--gate"), given.get("--attempt"), given.get("--digest"))
        except HitlError:
            return
        # It writes nothing, so Python need not take every class apart as it exits.
        atexit.register(gc.freeze)
        run_check(slugs[0], given.get("--gate"), own, as_json, config, folder)
