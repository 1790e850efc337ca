"""Adopting approvals made before the gateway, and records left behind by a rename or a lost key."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from gateway.core.errors import HitlError, Problem
from gateway.core.gate.adoption import Carry, claim_drafts, newest, why_not_claim
from gateway.core.gate.state import GateState
from gateway.core.record.ancestors import ancestors, former_name, read_on_its_word
from gateway.core.record.chain import Draft, Record, RecordError, read_record
from gateway.core.record.rounds import Act
from gateway.core.settings import Person
from gateway.core.text import file_key, listing
from gateway.services.context import Gateway
from gateway.services.operate import record_act
from gateway.services.snapshot import Survey
from gateway.store.engagement import objects
from gateway.store.engagement.quarantine import read_own, record_files
from gateway.store.files import make_dirs, write_atomic


@dataclass(frozen=True, slots=True)
class Offer:
    """What adopting one gate would do, or why it cannot be done."""

    gate: str
    what: str
    refusal: Problem | None = None
    carry: Carry | None = None


def offers(survey: Survey, *, copy: bool = False) -> list[Offer]:
    """For each gate that looks as if it needed adopting. `copy` accepts records whose own folder is still there."""
    survey.readable()
    found = {offer.gate: offer for offer in _carries(survey, copy)}
    for gate, verdict in survey.verdicts.items():
        if gate not in found and verdict.status in ("unverified", "bypassed"):
            found[gate] = _claim(survey, survey.state(gate))
    return [*found.values()]


def adopt(gateway: Gateway, slug: str, gate: str, *, by: Person, reason: str, copy: bool = False) -> Record:
    def drafts(survey: Survey, state: GateState, act: Act) -> list[Draft]:
        manifest = survey.readable()
        offer = next((one for one in _carries(survey, copy) if one.gate == gate), None) or _claim(survey, state)
        if offer.refusal:
            raise HitlError(f"Gate `{gate}` cannot be adopted. {offer.refusal.message}", offer.refusal.cure)
        if carry := offer.carry:
            _prepare(survey, carry)
            return carry.drafts(manifest, survey.folder, act)
        assert survey.doc
        return claim_drafts(state, survey.doc, manifest, survey.folder, act)

    return record_act(gateway, slug, gate, by, reason, drafts)


def _claim(survey: Survey, state: GateState) -> Offer:
    files = listing(artifact.path for artifact in state.request.artifacts[:4]) or "no files"
    if more := state.request.artifacts[4:]:
        files += f", and {len(more)} more"
    refusal = why_not_claim(state, survey.verdict(state.id).status, survey.folder)
    return Offer(state.id, f"approved on the manifest's word, as the files are now: {files}", refusal)


def _prepare(survey: Survey, carry: Carry) -> None:
    """Both are harmless if the commit never comes, and neither could be made up for after it."""
    own = survey.folder.own_folder()
    make_dirs(own)
    write_atomic(own / former_name(carry.former.gate, carry.former.head), carry.former.render())
    if carry.taken:
        survey.records.take(carry.state.filed, carry.number)


def _carries(survey: Survey, copy: bool) -> Iterator[Offer]:
    trusted = survey.records.trusted
    by_gate: dict[str, list[Record]] = {}
    for record in _left_behind(survey):
        by_gate.setdefault(record.gate, []).append(record)
    for gate, records in by_gate.items():
        state = survey.state(gate)
        counted = []
        # A damaged record is restored from the remembered one before anything is adopted.
        if present := state.record or state.filed.remembered:
            counted = [present, *ancestors(present, partial(read_own, survey.folder), trusted)[0].values()]
        if not (records := [record for record in records if not any(one.holds(record) for one in counted)]):
            continue
        sound = [record for record in records if not _unknown_key(record, trusted)]
        # One that goes on from a trusted record under an unknown key may hold a later answer, so it is not passed over.
        records = [one for one in records if any(map(one.holds, sound))] or records
        carry = Carry(newest(records), replace(state, filed=replace(state.filed, record=present)))
        round_, former = carry.round, carry.former
        who = f" by {listing(carry.deciders.values())}" if carry.deciders else ""
        whence = "a record that was set aside" if former.engagement == survey.slug else f"`{former.engagement}`"
        what = f"{round_.status.replace('_', ' ')}{who} in round {round_.number} of {whence}"
        yield Offer(gate, what, _why_not(survey, carry, copy), carry)


def _left_behind(survey: Survey) -> Iterator[Record]:
    """Records in the folder that hold together, and what the state folder remembers under their old names."""
    names = set()
    for name, data in record_files(survey.folder):
        record = read_on_its_word(data)
        if record and file_key(record.gate) == file_key(name.rpartition(".yaml")[0]):
            yield record
            if not _unknown_key(record, survey.records.trusted):
                names.add(record.engagement)
    for old in names - {survey.slug}:
        # Or a rename would be a way to roll a record back, or to drop it.
        for path in sorted((survey.records.memory.parent / old).glob("*.yaml")):
            with suppress(OSError, RecordError):
                remembered = read_record(path.read_bytes(), survey.records.trusted, engagement=old)
                if not (survey.settings.engagements / old).is_dir() or remembered.gate in survey.gates:
                    yield remembered


def _unknown_key(record: Record, trusted: frozenset[str]) -> str | None:
    return next((event["key"] for event in record.events if event["key"] not in trusted), None)


def _why_not(survey: Survey, carry: Carry, copy: bool) -> Problem | None:
    old = carry.former.engagement
    if key := _unknown_key(carry.former, survey.records.trusted):
        return Problem(f"It is signed by the unknown key {key}.", "If that key is yours, run `hitl keys trust KEY`.")
    other = survey.settings.engagements / old
    # On a case-blind disk, a folder that was renamed from `Acme` to `acme` still answers to both.
    if not copy and other.is_dir() and not other.samefile(survey.folder.path):
        cure = "Its decisions were made for that engagement. If they are to hold here too, pass --copy."
        return Problem(f"The folder `{old}` is still there, so this is a copy.", cure)
    if problem := carry.why_not():
        return problem
    for artifact in carry.round.request.artifacts:
        try:
            if artifact.sha256:
                objects.open_stored(survey.folder, artifact).close()
        except objects.Changed as error:
            return error.problem
    return None
