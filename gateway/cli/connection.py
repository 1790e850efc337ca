"""Reaching a gateway from a command: on this machine's files, or with `--url`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import gateway
from gateway.cli.console import load_existing
from gateway.errors import HitlError
from gateway.services.orchestrator.check import Report


@contextmanager
def explained() -> Iterator[None]:
    """The Python API's errors, as those of a command."""
    try:
        yield
    except gateway.GatewayError as error:
        raise HitlError(error.message, error.cure) from None


def one_place(url: str | None, config: Path | None, folder: Path | None) -> None:
    if url is not None and (config or folder or not url.strip()):
        import typer

        # An unset variable must not turn into a question that no gateway sees.
        fault = "It cannot go with --config or --dir." if url.strip() else "It is empty."
        raise typer.BadParameter(fault, param_hint="--url")


def token() -> str:
    if not (found := os.environ.get("HITL_TOKEN", "")):
        raise HitlError("HITL_TOKEN is not set.", "Set it to a token from `hitl token create`.")
    return found


def connect(url: str | None, config: Path | None, folder: Path | None, *, existing: bool = False) -> gateway.Client:
    """With `existing`, a folder that is no project is refused."""
    one_place(url, config, folder)
    if existing and not url:
        load_existing(config, folder)
    with explained():
        return gateway.Client.remote(url, token()) if url else gateway.Client.local(folder, config=config)


def report_from(
    url: str | None,
    config: Path | None,
    folder: Path | None,
    call: Callable[[gateway.Client], gateway.Result | gateway.Permit],
    *,
    also: Collection[str] = (),
) -> Report:
    """A call of the Python API as a command reports it. `also` names the keys that it has beyond those of `check`."""
    with explained():
        result = call(connect(url, config, folder))
    left_out = () if isinstance(result, gateway.Permit) else {"exit_code", "changed", "flags"} - {*also}
    return Report(result.exit_code, {key: value for key, value in asdict(result).items() if key not in left_out})
