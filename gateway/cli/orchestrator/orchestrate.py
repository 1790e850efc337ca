"""`hitl request`, `hitl resume` and `hitl wait`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from gateway import Client
from gateway.cli.connection import Place
from gateway.cli.options import AsJson, Config, FolderOption, GateId, Slug, Url, complain
from gateway.cli.orchestrator.check import Attempt, Digest, OneGate, own_request
from gateway.core.times import duration_text, parse_duration
from gateway.errors import HitlError, Json
from gateway.presentation.results import Result
from gateway.services.orchestrator.git_diff import make_patch, patch_path
from gateway.yamldoc import parse, to_data

Refs = Annotated[list[str] | None, typer.Option("--ref", metavar="NAME=VALUE", help="An id of yours to carry along.")]
RequestedBy = Annotated[str | None, typer.Option(metavar="PERSON", help="Who asks; they cannot approve.")]
ExpireAfter = Annotated[
    str | None, typer.Option(metavar="DURATION", help="A deadline such as 15m, if sooner than the policy's.")
]
Timeout = Annotated[str | None, typer.Option(metavar="DURATION", help="Such as 90s or 2h; seconds if bare.")]


def request(
    slug: Slug,
    gate: GateId,
    phase: Annotated[str | None, typer.Option(metavar="ID", help="The phase that halts here.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="What is asked, in a line.")] = None,
    summary: Annotated[str | None, typer.Option(metavar="TEXT", help="Markdown for the reviewer.")] = None,
    artifact: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file, folder or glob in the engagement. Repeat for more."),
    ] = None,
    upload: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A file here, to copy to the same path in the engagement and have reviewed."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="What to leave out of those folders. Repeat for more.")
    ] = None,
    reveal: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FLAG", help="Hidden content that a client is meant to see, such as notes. Repeat for more."
        ),
    ] = None,
    git_diff: Annotated[
        str | None, typer.Option(metavar="BASE..HEAD", help="Have these commits' changes reviewed, as a patch.")
    ] = None,
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The repository for --git-diff; else this one.")
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="YAML", help="A value to ask for: '{id: seats, type: number}'.")
    ] = None,
    ref: Refs = None,
    requested_by: RequestedBy = None,
    expire_after: ExpireAfter = None,
    attempt: Annotated[
        str | None, typer.Option(metavar="N", help="Ask once for this attempt, and never again.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Halt at a gate by editing the manifest. A repeat changes nothing."""
    if repo and git_diff is None:
        raise typer.BadParameter("It needs --git-diff.", param_hint="--repo")
    files: dict[str, bytes | Path] = {path.as_posix(): path for path in upload or ()}
    refs = refs_of(ref)
    if git_diff is not None:
        patch = make_patch(git_diff, repo or Path.cwd())
        files[patch_path(gate)], refs = patch.content, {**(refs or {}), **patch.refs}

    def ask(client: Client) -> Result:
        return client.request(
            slug,
            gate,
            phase=phase,
            title=title,
            summary=summary,
            files=files,
            artifacts=artifact or None,
            exclude=exclude or None,
            reveal=[word.strip() for text in reveal for word in text.split(",")] if reveal else None,
            fields=[_field(text) for text in field] if field else None,
            refs=refs,
            expire_after=duration_of(expire_after),
            requested_by=requested_by,
            attempt=own_request(gate, attempt, None).attempt,
        )

    for problem in Place(url, config, folder).show(slug, ask, as_json, _what_was_asked).problems:
        complain(problem)


def _what_was_asked(result: Result) -> str:
    did = "Halted" if result.changed else "Nothing changed: already asked"
    said = f"{did} at gate {result.gate.gate} of {result.engagement}. It is {result.gate.status.replace('_', ' ')}."
    return "\n".join((said, *result.notices))


def _field(text: str) -> dict[str, Json]:
    try:
        root = parse(text.encode(errors="replace")).root
    except HitlError as error:
        raise typer.BadParameter(error.problem.message, param_hint="--field") from None
    if not isinstance(data := to_data(root) if root else None, dict):
        raise typer.BadParameter("Write a map, such as '{id: seats, type: number}'.", param_hint="--field")
    return data


def duration_of(text: str | None) -> str | None:
    try:
        return duration_text(text)
    except ValueError:
        raise typer.BadParameter("Write a duration such as 90s, 15m or 2h.", param_hint="--expire-after") from None


def limit_of(timeout: str | None) -> timedelta | None:
    limit = parse_duration(timeout) or parse_duration(f"{timeout}s") if timeout else None
    if timeout and limit is None:
        raise typer.BadParameter("Write a duration such as 90s, 15m or 2h.", param_hint="--timeout")
    return limit


def refs_of(texts: list[str] | None) -> dict[str, str] | None:
    return dict(map(_ref, texts)) if texts else None


def _ref(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise typer.BadParameter("Write NAME=VALUE, such as run_id=r-42.", param_hint="--ref")
    return name, value


def resume(
    slug: Slug,
    gate: GateId,
    key: Annotated[
        str, typer.Option(metavar="ID", help="Your run's id: a repeat with it exits 0 again.", show_default=False)
    ] = "",
    attempt: Attempt = None,
    digest: Digest = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """End a gate's halt and take its decision. Exits 0 once for an approval, 14 on a repeat, else as check."""
    own, place = asdict(own_request(gate, attempt, digest)), Place(url, config, folder)
    sys.exit(place.show(slug, lambda client: client.resume(slug, gate, key=key or None, **own), as_json).exit_code)


def wait(
    slug: Slug,
    named: Annotated[str | None, typer.Argument(metavar="[GATE]", help="The same as --gate.")] = None,
    gate: OneGate = None,
    attempt: Attempt = None,
    digest: Digest = None,
    timeout: Timeout = None,
    as_json: AsJson = False,
    url: Url = None,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Block while check says wait, then exit as it does. Exits 10 at the timeout."""
    gate, limit = gate or named, limit_of(timeout)
    own, place = asdict(own_request(gate, attempt, digest)), Place(url, config, folder)
    seconds = None if limit is None else limit.total_seconds()
    sys.exit(place.show(slug, lambda client: client.wait(slug, gate, timeout=seconds, **own), as_json).exit_code)
