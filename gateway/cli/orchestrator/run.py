"""`hitl run`."""

from __future__ import annotations

import math
import os
import shlex
import shutil
import threading
import uuid
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, NoReturn

import typer

import gateway
from gateway.cli.connection import Place
from gateway.cli.options import AsJson, Config, FolderOption, Slug, Url, complain
from gateway.cli.orchestrator.orchestrate import ExpireAfter, Refs, RequestedBy, Timeout, duration_of, limit_of, refs_of
from gateway.cli.orchestrator.stand_in import end_as, run_in_our_place
from gateway.core.calls.commands import TOOL
from gateway.core.check.judge_call import MISMATCH
from gateway.errors import HitlError
from gateway.integrations.tool_calls.command_files import named_files, with_files
from gateway.integrations.tool_calls.earlier_calls import permit_if_recorded
from gateway.integrations.tool_calls.outcomes import report
from gateway.integrations.tool_calls.waiting import TAKEABLE, Waiting

_REPORT_SECONDS = 10
"""How long a gateway that does not answer may hold up the command's exit."""


def run(
    slug: Slug,
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="The program and its arguments.")],
    call_id: Annotated[str, typer.Option("--id", metavar="ID", help="Your name for this one run.")],
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="What is asked, in a line.")] = None,
    summary: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the reviewer.")] = None,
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
    beside: dict[str, Any] = {"expire_after": deadline, "requested_by": requested_by, "refs": refs}
    beside |= {"title": title, "summary": summary}

    def outcome(client: gateway.Client) -> gateway.Permit:
        call = _CommandCall(client, slug, call_id, command, beside)
        if not shutil.which(command[0]):
            return call.without_its_program()
        permit = Waiting(call.ask, seconds).outcome()
        if permit:
            _run_and_report(command, partial(report, client, slug, call_id))
        return permit

    raise typer.Exit(Place(url, config, folder).show(slug, outcome, as_json).exit_code)


class _CommandCall:
    """The call that asks about one command, with the files that the command names."""

    def __init__(
        self, client: gateway.Client, slug: str, call_id: str, command: list[str], beside: dict[str, Any]
    ) -> None:
        self._client, self._slug, self._id, self._command = client, slug, call_id, command
        self._key, self._beside = uuid.uuid4().hex, beside
        self._bare = {"command": shlex.join(command), "cwd": os.getcwd()}
        self._as_first_read = self._with_files()

    def ask(self) -> gateway.Permit:
        """Look at the call, and take its approval only with the files as they are at that moment."""
        permit = self._permit(self._as_first_read, take=False)
        if permit.next in TAKEABLE:
            permit = self._permit(self._with_files(), take=True)
        if permit.status != MISMATCH and permit.next != "already_taken":
            return permit
        earlier = permit_if_recorded(self._client, self._slug, TOOL, self._bare, id=self._id, key=self._key)
        return permit if earlier is None else earlier

    def without_its_program(self) -> gateway.Permit:
        """Return the call's result if it has run. Otherwise raise, before anyone is asked or an approval is used."""
        try:
            looked = self._client.permit(self._slug, TOOL, self._bare, id=self._id, take=False, ask=False)
            if looked.next == "already_taken":
                return looked
        except gateway.GatewayError as error:
            if error.kind != "not_found":
                raise
        raise HitlError(f"`{self._command[0]}` is not a program that can be run.", "For shell syntax, use sh -c '...'.")

    def _with_files(self) -> dict[str, object]:
        program = shutil.which(self._command[0]) or ""
        return with_files(self._bare, named_files([program, *self._command[1:]], self._bare["cwd"]))

    def _permit(self, args: dict[str, object], *, take: bool) -> gateway.Permit:
        return self._client.permit(self._slug, TOOL, args, id=self._id, take=take, key=self._key, **self._beside)


def _run_and_report(command: list[str], report_outcome: Callable[[str], None]) -> NoReturn:
    """Run the approved command, put its outcome on record, and end as it ended."""
    try:
        status = run_in_our_place(command)
    except OSError as error:
        report_outcome("It did not start.")
        cure = "The approval is used up. Mend that, such as a missing #! line, and ask under a new id."
        raise HitlError(f"`{command[0]}` did not start: {error.strerror}.", cure) from None
    failure = f"Signal {-status} ended it." if status < 0 else f"Exit status {status}." if status else ""
    reporting = threading.Thread(target=report_outcome, args=[failure], daemon=True)
    reporting.start()
    reporting.join(_REPORT_SECONDS)
    if reporting.is_alive():
        complain("The gateway does not answer, so the command's outcome may not be on record.")
    end_as(status)
