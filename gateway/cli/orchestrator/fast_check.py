"""`hitl check` as orchestrators type it, without typer, whose start-up takes longer than all the rest."""

from __future__ import annotations

import sys
from pathlib import Path

from gateway.cli.console import load
from gateway.cli.orchestrator.showing import shown
from gateway.core.check.own_request import Own
from gateway.errors import HitlError
from gateway.services.orchestrator.check import check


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
        sys.exit(
            shown(slugs[0], lambda: check(load(config, folder), slugs[0], given.get("--gate"), own), as_json).exit_code
        )
