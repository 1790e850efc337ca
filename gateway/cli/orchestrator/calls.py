"""`hitl permit`, `hitl report` and `hitl cancel`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from gateway import Client
from gateway.cli.connection import Place
from gateway.cli.options import AsJson, Config, FolderOption, Slug, Url
from gateway.cli.orchestrator.check import Attempt, Digest, own_request
from gateway.cli.orchestrator.orchestrate import ExpireAfter, Refs, RequestedBy, duration_of, refs_of
from gateway.core import limits
from gateway.presentation.results import Permit, request_in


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
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, in a line.")] = None,
    summary: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, in Markdown.")] = None,
    accept_edits: Annotated[
        bool, typer.Option("--accept-edits", help="You will use the result's arguments, which an approver may change.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Ask whether one tool call may run. Exits 0 once for an approval, 14 on a repeat, else 10 to 13 as check."""
    deadline, refs = duration_of(expire_after), refs_of(ref)

    def ask(client: Client) -> Permit:
        return client.permit(
            slug,
            tool,
            _arguments(args),
            id=call_id,
            take=take,
            key=key or None,
            expire_after=deadline,
            requested_by=requested_by,
            refs=refs,
            title=title,
            summary=summary,
            accept_edits=accept_edits,
        )

    sys.exit(Place(url, config, folder).show(slug, ask, as_json).exit_code)


def _arguments(given: str) -> str | bytes:
    if given == "-":
        return sys.stdin.buffer.read(limits.CALL_TEXT_BYTES + 1)
    if given.startswith("@"):
        with open(given[1:], "rb") as file:
            return file.read(limits.CALL_TEXT_BYTES + 1)
    return given


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"


def report(
    slug: Slug,
    call_id: Annotated[str, typer.Option("--id", metavar="ID", help="The call's id.")],
    outcome: Annotated[Outcome | None, typer.Argument(metavar="[succeeded|failed]", help="How it went.")] = None,
    ok: Annotated[
        bool | None, typer.Option("--ok/--failed", help="The same as the argument.", show_default=False)
    ] = None,
    detail: Annotated[str, typer.Option(metavar="TEXT", help="Its approvers read this.", show_default=False)] = "",
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Put on record how a call went, after you took its approval and made it. A repeat changes nothing."""
    if (outcome is None) == (ok is None):
        raise typer.BadParameter("Say either `succeeded` or `failed`.")
    succeeded = bool(ok) or outcome is Outcome.SUCCEEDED
    Place(url, config, folder).show(
        slug,
        lambda client: client.report(slug, call_id, succeeded, detail),
        as_json,
        lambda result: f"{result.engagement}: call {result.id} of {result.tool} {result.outcome}.",
    )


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
    own = asdict(own_request(gate or call_id, attempt, digest))
    sent = {"gate": gate, "id": call_id, "reason": reason, **own}
    result = Place(url, config, folder).show(slug, lambda client: client.cancel(slug, **sent), as_json)
    sys.exit(0 if request_in(result).status == "withdrawn" else result.exit_code)
