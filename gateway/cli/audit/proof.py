"""`hitl verify` and `hitl export`."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import AsJson, Config, FolderOption, Slug, complain, load, print_json, say, source
from gateway.core.check.verdict import Next
from gateway.core.errors import HitlError, Problem
from gateway.core.record.proof import Proof
from gateway.core.record.signing import is_public_key
from gateway.core.settings import Settings
from gateway.presentation.wording import plural
from gateway.services.audit import bundle
from gateway.services.audit import verify as service
from gateway.services.context import real_time
from gateway.services.monitoring.summary import deciders
from gateway.store.state.signing_keys import trusted_keys

Force = Annotated[bool, typer.Option("--force", help="Replace the file if it is there.")]
_CHECKED = "each event's signature and place in its chain, each header, and every round's digest and stored bytes"


@dataclass(frozen=True, slots=True)
class _Findings:
    proofs: Sequence[Proof]
    notices: Sequence[Problem] = ()
    seal: bundle.Seal | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    """From the settings, for those whom a delegate answered for."""

    @property
    def problems(self) -> list[Problem]:
        return [problem for proof in self.proofs for problem in proof.problems]

    @property
    def every_notice(self) -> list[Problem]:
        return [*(notice for proof in self.proofs for notice in proof.notices), *self.notices]

    @property
    def keys(self) -> list[str]:
        used = [key for proof in self.proofs for key in proof.keys]
        return [*dict.fromkeys([*used, self.seal.key] if self.seal else used)]

    @property
    def limits(self) -> list[str]:
        if self.seal:
            return [f"What was recorded after the export at {self.seal.at}, or cut off unnoticed before it."]
        if self.keys and all(proof.whole >= proof.records.keys() for proof in self.proofs):
            return []
        return [
            "Whether a record lost its newest events, or was deleted whole. "
            "That takes the gateway's state folder, or a bundle from `hitl export`."
        ]


def verify(
    target: Annotated[
        str | None, typer.Argument(metavar="[SLUG | BUNDLE]", help="An engagement or an exported file; else all.")
    ] = None,
    key: Annotated[
        list[str] | None, typer.Option("--key", metavar="KEY", help="Trust only this public key. Repeat for more.")
    ] = None,
    as_json: AsJson = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Check records, signatures and stored bytes offline. Exits 0 sound, 13 not, 1 cannot tell."""
    given = frozenset(one.strip() for one in key or ())
    if not all(map(is_public_key, given)):
        raise typer.BadParameter("This is not a public key. Copy it whole from `hitl keys show`.", param_hint="--key")
    try:
        found = _find(target, given, config, folder)
    except (HitlError, OSError) as error:
        if as_json:
            _print_json(_Findings([]), error)
        raise
    if as_json:
        _print_json(found)
    else:
        _tell(found, "given with --key" if given else "trusted by the settings or the state folder")
    raise typer.Exit(Next.REPAIR if found.problems else 0)


def _find(target: str | None, given: frozenset[str], config: Path | None, folder: Path | None) -> _Findings:
    is_file = bool(target and Path(target).is_file())
    if target and is_file and given:
        return _of_bundle(target, given)
    settings = replace(source(config, folder), any_checkout=True).load()
    trusted = given or trusted_keys(settings)
    if target is None:
        found = _Findings(*service.verify_all(settings, trusted))
    elif not (settings.engagements / target).is_dir() and (is_file or target.casefold().endswith(".zip")):
        found = _of_bundle(target, trusted)
    else:
        found = _Findings([service.verify(settings, target, trusted)])
    return replace(found, names=_names(settings))


def _names(settings: Settings) -> dict[str, str]:
    return {person.id: person.name for person in settings.people.values()}


def _of_bundle(file: str, trusted: frozenset[str]) -> _Findings:
    proof, seal = bundle.verify_bundle(Path(file), trusted)
    return _Findings([proof], seal=seal)


def _print_json(found: _Findings, error: Exception | None = None) -> None:
    print_json(
        {
            "ok": not (error or found.problems),
            "engagements": [proof.to_json() for proof in found.proofs],
            "exported_at": found.seal.at if found.seal else None,
            "keys": found.keys,
            "problems": [str(error)] if error else [*map(str, found.problems)],
            "notices": [*map(str, found.every_notice)],
            "not_known": found.limits,
        }
    )


def _tell(found: _Findings, whence: str) -> None:
    for proof in found.proofs:
        events = sum(len(record.events) for record in proof.every_record.values())
        counts = (plural(len(proof.every_record), "record"), plural(events, "event"))
        summary = f"verified: {', '.join(counts)}, {plural(len(proof.stored), 'stored file')}"
        say(f"{proof.engagement}: {'FAILED' if proof.problems else summary if proof.records else 'no records'}")
        for problem in proof.problems:
            say(f"  Problem: {problem}")
        for record in () if proof.problems else proof.records.values():
            last = record.last
            names = deciders(last, lambda person: found.names.get(person, person))
            who = f", adopted by {last.adopted.name}" if last.adopted else f" by {', '.join(names)}" if names else ""
            say(f"  {record.gate}: round {last.number}, {last.status.replace('_', ' ')}{who}")
    if not found.proofs:
        say("There are no engagements.")
    for notice in found.every_notice:
        say(f"Notice: {notice}")
    if found.problems and not found.keys:
        return
    ends = "" if found.limits else "; that no record is behind the state folder's copy"
    say(f"\nChecked: {_CHECKED}{'; every file against the signed index' if found.seal else ends}.")
    for one in found.keys:
        say(f"Signed by: {one} ({whence})")
    for limit in found.limits:
        say(f"Not known: {limit}")
    say("Not checked: whether the working files are still those approved. `hitl check` says that.")


def export(
    slug: Slug,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The zip to write.")] = None,
    force: Force = False,
    config: Config = None,
    folder: FolderOption = None,
) -> None:
    """Write one signed bundle for an auditor: records, reviewed bytes, a report and a CSV."""
    from gateway.web.report import render_report

    now = real_time()
    path = output or Path(f"{slug}-{now:%Y%m%d-%H%M%S}.zip")
    settings = load(config, folder)
    report = partial(render_report, names=_names(settings))
    try:
        proof, seal = bundle.export(settings, slug, path, now=now, report=report, overwrite=force)
    except bundle.Unproven as error:
        for problem in (*error.proof.problems, error.problem):
            complain(str(problem))
        raise typer.Exit(Next.REPAIR) from None
    say(f"Wrote {path}: {plural(len(proof.records), 'gate')}, {plural(len(proof.stored), 'stored file')}.")
    say("Give the auditor the keys by another way than the bundle. They check it with:")
    say(f"  hitl verify {shlex.quote(path.name)} {' '.join(f'--key {key}' for key in seal.keys_needed(proof))}")
