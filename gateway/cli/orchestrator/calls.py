"""`hitl permit` and `hitl cancel`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

import typer

from gateway.cli.connection import report_from
from gateway.cli.options import AsJson, Config, FolderOption, Slug, Url, load, print_json, say
from gateway.cli.orchestrator.check import Attempt, Digest, own_request
from gateway.cli.orchestrator.orchestrate import ExpireAfter, Refs, RequestedBy, duration_of, refs_of
from gateway.core import limits
from gateway.core.calls.asking import Asking
from gateway.core.request.call import Call, checked_id
from gateway.core.request.key import name_of
from gateway.errors import HitlError
from gateway.presentation.check_text import brief, brief_call
from gateway.services.calls import permits
from gateway.services.orchestrator import cancel as cancelling
from gateway.services.orchestrator.check import Report, cannot_tell
from gateway.services.reading import gate_or_call


def permit(
    slug: Slug,
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="The name of what would be called.")],
    call_id: Annotated[str, typer.Option("--id", metavar="ID", help="Your name for this one call.")],
    args: Annotated[str, typer.Option(metavar="JSON", help="An object; @FILE or - reads it.")] = "{}",
    take: Annotated[bool, typer.Option("--take/--no-take", help="Use the approval up, or only look.")] = True,
    key: Annotated[
        str, typer.Option(metavar="ID", help="Your run's id: a repeat with it exits 0 again.", show_default=False)
    ] = "",
    expire_after: ExpireAfter = None,
    requested_by: RequestedBy = None,
    ref: Refs = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Ask whether one tool call may run. Exits 0 once for an approval, 14 on a repeat, else 10 to 13 as check."""
    beside = (duration_of(expire_after) or "", requested_by or "", refs_of(ref) or {})

    def run() -> Report:
        asking = Asking(Call.of(call_id, tool, _arguments(args)), *beside)
        if url is None:
            return permits.permit(load(config, folder), slug, asking, take=take, taker=key)
        sent = {**asdict(asking.call), "take": take, "key": key or None, "refs": asking.refs}
        sent.update(expire_after=asking.expire_after or None, requested_by=requested_by)
        return report_from(url, config, folder, lambda client: client.permit(slug, **sent))

    sys.exit(show(slug, run, as_json).exit_code)


def _arguments(given: str) -> str | bytes:
    if given == "-":
        return sys.stdin.buffer.read(limits.CALL_TEXT_BYTES + 1)
    if given.startswith("@"):
        with open(given[1:], "rb") as file:
            return file.read(limits.CALL_TEXT_BYTES + 1)
    return given


def cancel(
    slug: Slug,
    gate: Annotated[str | None, typer.Argument(metavar="[GATE]", help="The gate's id.")] = None,
    call_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="The call's id, for a call.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. Reviewers see it.", show_default=False)] = "",
    attempt: Attempt = None,
    digest: Digest = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Withdraw a request that is undecided or not yet taken. Exits 0 if it is withdrawn, 14 if taken, else as check."""
    if (gate is None) == (call_id is None):
        raise typer.BadParameter("Name a gate, or give a call's --id.")
    own = own_request(gate or call_id, attempt, digest)

    def run() -> Report:
        if url is not None:
            sent = {"gate": gate, "id": call_id, "reason": reason, **asdict(own)}
            return report_from(url, config, folder, lambda client: client.cancel(slug, **sent), also=["changed"])
        settings = load(config, folder)
        name = name_of(checked_id(call_id)) if gate is None else gate_or_call(settings, slug, gate)
        return cancelling.cancel(settings, slug, name, reason=reason, own=own)

    report = show(slug, run, as_json)
    about = report.data["gates"][0] if "gates" in report.data else report.data
    sys.exit(0 if about["status"] == "withdrawn" else report.exit_code)


def show(slug: str, run: Callable[[], Report], as_json: bool) -> Report:
    try:
        report = run()
    except HitlError as error:
        if as_json:
            print_json(cannot_tell(slug, error).data)
        raise
    if as_json:
        print_json(report.data)
    else:
        say(brief(report.data) if "gates" in report.data else brief_call(report.data))
    return report
