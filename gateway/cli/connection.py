"""Reaching a gateway from a command: on this machine's files, or with `--url`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import gateway
from gateway.cli.console import load_existing, source
from gateway.cli.orchestrator.showing import R, shown
from gateway.errors import HitlError
from gateway.integrations.local import Local

T = TypeVar("T")


@contextmanager
def explained() -> Iterator[None]:
    """Turn the Python API's errors into those of a command. One from this machine keeps its file and line."""
    try:
        yield
    except gateway.GatewayError as error:
        cause = error.__context__
        raise (cause if isinstance(cause, HitlError) else HitlError(error.message, error.cure)) from None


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
    """Return the client through which a command works. With `existing`, a folder that is no project is refused."""
    one_place(url, config, folder)
    if url:
        with explained():
            return gateway.Client.remote(url, token())
    if existing:
        load_existing(config, folder)
    return gateway.Client(Local(source(config, folder)))


@dataclass(frozen=True)
class Place:
    """Where a command's gateway is: at a `url`, or in this machine's files."""

    url: str | None
    config: Path | None
    folder: Path | None

    def call(self, work: Callable[[gateway.Client], T]) -> T:
        with explained():
            return work(connect(self.url, self.config, self.folder))

    def show(self, slug: str, work: Callable[[gateway.Client], R], as_json: bool, words: Callable[[R], str] = str) -> R:
        """Do the work, print its result, and return it."""
        return shown(slug, lambda: self.call(work), as_json, words)
