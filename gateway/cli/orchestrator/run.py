"""`hitl run`."""

from __future__ import annotations

import math
import os
import shlex
import shutil
import signal
import uuid
from typing import Annotated

import typer

import gateway
from gateway.cli.connection import report_from
from gateway.cli.options import AsJson, Config, FolderOption, Slug, Url
from gateway.cli.orchestrator.calls import show
from gateway.cli.orchestrator.orchestrate import ExpireAfter, Refs, RequestedBy, Timeout, duration_of, limit_of, refs_of
from gateway.core.errors import HitlError
from gateway.integrations.tool_calls.waiting import Waiting
from gateway.services.orchestrator.check import Report

TOOL = "shell"


def run(
    slug: Slug,
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="The program and its arguments.")],
    call_id: Annotated[str, typer.Option("--id", metavar="ID", help="Your name for this one run.")],
    wait: Annotated[bool, typer.Option("--wait", help="Block until it is decided.")] = False,
    timeout: Timeout = None,
    expire_after: ExpireAfter = None,
    requested_by: RequestedBy = None,
    ref: Refs = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Run a command once, if a person approves it, and exit as it does. Otherwise exit as permit does."""
    limit, deadline, refs = limit_of(timeout), duration_of(expire_after), refs_of(ref)
    seconds = limit.total_seconds() if limit is not None else math.inf if wait else 0
    args, key = {"command": shlex.join(command), "cwd": os.getcwd()}, uuid.uuid4().hex

    def outcome(client: gateway.Client) -> gateway.Permit:
        def ask() -> gateway.Permit:
            return client.permit(
                slug, TOOL, args, id=call_id, key=key, expire_after=deadline, requested_by=requested_by, refs=refs
            )

        return Waiting(ask, seconds).outcome()

    def run_if_approved() -> Report:
        # Found out later, this would use the approval up.
        if not shutil.which(command[0]):
            raise HitlError(f"`{command[0]}` is not a program that can be run.", "For shell syntax, use sh -c '...'.")
        report = report_from(url, config, folder, outcome)
        if report.exit_code == 0:
            _become(command)
        return report

    raise typer.Exit(show(slug, run_if_approved, as_json).exit_code)


def _become(command: list[str]) -> None:
    """So that signals, the terminal and the exit code are the command's own."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        cure = "The approval is used up. Mend that, such as a missing #! line, and ask under a new id."
        raise HitlError(f"`{command[0]}` did not start: {error.strerror}.", cure) from None
