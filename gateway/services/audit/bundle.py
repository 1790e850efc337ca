"""One zip file that proves an engagement's decisions to someone who has only a public key."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from gateway.core.check.standing_audit import standing_problems
from gateway.core.record.chain import RecordError, read_record
from gateway.core.record.proof import Proof, RecordSource
from gateway.core.record.signing import signature_holds
from gateway.core.settings import Settings
from gateway.core.times import stamp
from gateway.errors import HitlError, Problem
from gateway.presentation.events_csv import events_csv
from gateway.services.audit.verify import verify
from gateway.store.archive import BadArchive, Entry, Reader, reading, writing
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.objects import open_stored
from gateway.store.state import signing_keys
from gateway.store.state.erasure import record_copies

FORMAT = "hitl-bundle/1"
_INDEX, _SEAL = "index.json", "index.sig"
_OWN = "hitl/"
_INDEX_BYTES = 64 * 2**20
_EDIT_BYTES = 2**16
"""How far past its signed size a record is still read, to name the event that was edited."""


class Unproven(HitlError):
    def __init__(self, proof: Proof) -> None:
        super().__init__(f"`{proof.engagement}` does not verify, so nothing was exported.", "Mend that first.")
        self.proof = proof


@dataclass(frozen=True, slots=True)
class Seal:
    """Who vouches for a bundle's index, and when they made it."""

    key: str
    at: str
    records_only: bool = False
    """Made from the state folder's copies, after the reviewed files had gone with the engagement's folder."""

    def keys_needed(self, proof: Proof) -> list[str]:
        return [*dict.fromkeys((*proof.keys, self.key))]


def _signed(index: bytes) -> bytes:
    # What is signed for an event starts with `{`, so neither signature can pass for the other.
    return f"{FORMAT}\n".encode() + index


def export(
    settings: Settings, slug: str, path: Path, *, now: datetime, report: Callable[[Proof, Seal], str], overwrite: bool
) -> tuple[Proof, Seal]:
    proof = verify(settings, slug, signing_keys.trusted_keys(settings))
    if proof.problems:
        raise Unproven(proof)
    if not proof.records:
        raise HitlError(f"`{slug}` has no records yet.", "Export it once a gate or a call has been asked or adopted.")
    return proof, _write(settings, proof, path, Folder(settings, slug), now, report, overwrite)


def export_remembered(
    settings: Settings, slug: str, path: Path, *, now: datetime, report: Callable[[Proof, Seal], str]
) -> None:
    """Of an engagement whose folder is gone."""
    proof, trusted = Proof(engagement=slug), signing_keys.trusted_keys(settings)
    for name, file in record_copies(settings.state_dir, slug).items():
        try:
            proof.records[name] = read_record(file.read_bytes(), trusted, engagement=slug)
        except RecordError as error:
            cure = "Nothing was exported. Copy that folder as it is instead."
            raise HitlError(error.problem.message, cure, file=str(file)) from None
    if not proof.records:
        raise HitlError(f"The state folder has no records of `{slug}`.", "There is nothing to export.")
    _write(settings, proof, path, None, now, report, overwrite=False)


def _write(
    settings: Settings,
    proof: Proof,
    path: Path,
    folder: Folder | None,
    now: datetime,
    report: Callable[[Proof, Seal], str],
    overwrite: bool,
) -> Seal:
    if (signer := signing_keys.existing(settings.state_dir)) is None:
        cure = "Export where the gateway runs, or make a new key with `hitl keys rotate`."
        raise HitlError("There is no key to sign the bundle with.", cure, file=str(settings.state_dir))
    seal = Seal(signer.public_key, stamp(now), records_only=folder is None)
    with writing(path, now, overwrite=overwrite) as bundle:
        bundle.add("report.html", report(proof, seal).encode(errors="replace"))
        bundle.add("events.csv", events_csv(proof.every_record.values()).encode("utf-8-sig"))
        bundle.add("public_keys.txt", "".join(f"{key}\n" for key in seal.keys_needed(proof)).encode())
        for name, record in proof.every_record.items():
            bundle.add(_OWN + name, record.render())
        if folder:
            for sha256, artifact in proof.stored.items():
                with open_stored(folder, artifact) as file:
                    bundle.add(f"{_OWN}objects/{sha256}", file)
        heads = {_OWN + name: record.head for name, record in proof.records.items()}
        facts = {"format": FORMAT, "engagement": proof.engagement, "exported_at": seal.at, "records": heads}
        index = (
            json.dumps(
                {**facts, **({} if folder else {"records_only": True}), "files": bundle.entries}, indent=1
            ).encode()
            + b"\n"
        )
        bundle.add(_INDEX, index)
        bundle.add(_SEAL, f"{FORMAT} {seal.key} {signer.sign(_signed(index))}\n".encode())
    return seal


def verify_bundle(path: Path, trusted: frozenset[str]) -> tuple[Proof, Seal | None]:
    """Raises `HitlError` for a bundle of a later release, and `OSError`."""
    try:
        with reading(path) as bundle:
            return _verify(bundle, trusted)
    except BadArchive as error:
        return Proof(engagement=path.name, problems=[error.problem]), None


def _sealed_index(bundle: Reader, trusted: frozenset[str]) -> tuple[bytes, str]:
    """Until this has passed, nothing in the file is parsed, and no size in it is believed."""
    version, key, signature, *_ = (*bundle.read(_SEAL, 4096).decode(errors="replace").split(), "", "", "")
    if version != FORMAT and version.startswith("hitl-bundle/"):
        raise HitlError(f"The bundle's format is `{version}`.", "Upgrade hitl-gateway.", file=bundle.file)
    index = bundle.read(_INDEX, _INDEX_BYTES)
    if version != FORMAT or not signature_holds(key, signature, _signed(index)):
        raise bundle.bad("The index was edited: its signature does not match.")
    if key not in trusted:
        cure = "Ask the gateway's operator for their keys, by another way than the bundle came, and pass --key."
        raise BadArchive(f"The index is signed by the unknown key {key}.", cure, file=bundle.file)
    return index, key


def _verify(bundle: Reader, trusted: frozenset[str]) -> tuple[Proof, Seal]:
    signed, key = _sealed_index(bundle, trusted)
    index = json.loads(signed)
    files: dict[str, Entry] = index["files"]
    proof = Proof(engagement=index["engagement"])
    seal = Seal(key, index["exported_at"], records_only=index.get("records_only", False))
    if seal.records_only:
        proof.notices.append(Problem("This bundle holds records alone: the reviewed files had gone when it was made."))
    strangers = sorted(bundle.names - {*files, _INDEX, _SEAL})
    proof.problems += [bundle.bad(f"{name[:200]!a} was added: the index lacks it.").problem for name in strangers[:20]]
    sound = set()
    for name, entry in files.items():
        try:
            bundle.check(name, entry)
            sound.add(name)
        except BadArchive as error:
            proof.problems.append(error.problem)

    def read(name: str) -> bytes | None:
        with suppress(BadArchive, KeyError):
            return bundle.read(_OWN + name, files[_OWN + name]["size"] + _EDIT_BYTES)
        return None

    def has(sha256: str) -> bool:
        return (name := f"{_OWN}objects/{sha256}") in sound and files[name]["sha256"] == sha256

    source = RecordSource(place=f"{bundle.file}: {_OWN}", read=read, has=lambda artifact: has(artifact.sha256))
    for path, head in index["records"].items():
        name = path.removeprefix(_OWN)
        if (data := read(name)) is None:
            continue
        try:
            record = read_record(data, trusted, engagement=proof.engagement)
        except RecordError as error:
            cure = "Pass each of the gateway's keys with --key." if path in sound else ""
            proof.problems.append(replace(error.problem, cure=cure, file=source.place + name))
            continue
        if seal.records_only:
            proof.records[name] = record
        else:
            proof.add(name, record, source, trusted)
        if record.head == head:
            proof.whole.add(name)
        else:
            message = f"The record ends at event {len(record.events)}, which is not where the index says it ends."
            proof.problems.append(Problem(message, file=source.place + name))
    proof.problems += standing_problems(proof.records.values())
    return proof, seal
