"""Asking at a gate and taking its decision. Both edit the manifest only, and need no key and no server."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from gateway.core.check.own_request import ANY, Own, asked_before, attempt_in_place_of_another, overtaken
from gateway.core.check.verdict import ALREADY_TAKEN, Next, VerdictStatus, word_for
from gateway.core.edits.halts import Editor, mistyped_phase
from gateway.core.gate.state import GateState
from gateway.core.manifest import read_manifest
from gateway.core.record.events import RoundStatus
from gateway.core.request.ask import Ask
from gateway.core.request.key import file_key
from gateway.core.request.model import Artifact, Request
from gateway.core.settings import Settings
from gateway.documents.flags import in_order, in_words
from gateway.errors import HitlError, Problem
from gateway.services.manifest_edits import save_edits, until_saved
from gateway.services.orchestrator import uploads
from gateway.services.orchestrator.check import Report, report_of
from gateway.services.snapshot import Snapshot
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.names import is_slug
from gateway.store.files import make_dirs
from gateway.store.watched import require_watched
from gateway.yamldoc import Edit, Map, parse_file, splice

FLAGS_WITHIN = 10.0
"""Seconds after which a request looks into no more documents."""
POLL = 0.25
STEADY = 2.0
"""Seconds after which files that never rest are believed, if they keep saying the same."""


class Conflict(HitlError):
    """A name that stands for one request came with another."""


def request(settings: Settings, slug: str, ask: Ask, *, files: Mapping[str, bytes] | None = None) -> Report:
    """Halt at a gate. The report is that of `check --gate` for this very request, with `changed` and `flags`.

    `files` are put in place under the lock, once the ask is known to be acceptable. A caller that gives them,
    even none, is a program, and gets `Conflict` for an attempt that already asked about something else.
    """
    if not is_slug(slug):
        raise HitlError(f"`{slug}` cannot name an engagement.", "Use a folder name such as acme-corp.")
    if not ask.gate or ask.gate != ask.gate.strip() or not ask.gate.isprintable():
        raise HitlError("A gate needs an id of printable characters.", "Use one such as design-signoff.")
    path = settings.engagements / slug
    new = not path.exists()
    make_dirs(path)

    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in (files or {}).items()}
    wrote = False

    def attempt(snapshot: Snapshot) -> Report | None:
        nonlocal wrote
        state = snapshot.state(ask.gate)
        if repeated := _repeated(state, ask, hashes, strict=files is not None):
            return _report(snapshot, ask, Own(ask.attempt, repeated.digest), changed=wrote)
        edits = _edits(snapshot, ask)
        if files:
            wrote |= uploads.put(snapshot.folder, files)
            snapshot = Snapshot(settings, slug, may_be_new=True)
            edits = _edits(snapshot, ask)
        if ask.attempt is None and (edits or wrote) and (fresh := attempt_in_place_of_another(state)):
            edits = _edits(snapshot, replace(ask, attempt=fresh))
        if not save_edits(snapshot, edits):
            return None
        report = _report(Snapshot(settings, slug), ask, Own(ask.attempt), changed=wrote or bool(edits))
        report.data["notices"] = [*report.data["notices"], *mistyped_phase(ask, snapshot.manifest)]
        return report

    try:
        report = until_saved(settings, slug, attempt, may_be_new=True)
    except HitlError:
        if new:
            with suppress(OSError):  # Someone else has put files there.
                path.rmdir()
        raise
    return _with_flags(Folder(settings, slug), report)


def _with_flags(folder: Folder, report: Report) -> Report:
    """The sender hears what the documents hold out of sight. Reading them takes a while, so the lock is not held."""
    (gate,) = report.data["gates"]
    flags, notices = {}, [*report.data["notices"]]
    deadline = time.monotonic() + FLAGS_WITHIN
    for artifact in (Artifact(**one) for one in gate["artifacts"] if gate["halted"] and one["sha256"]):
        if time.monotonic() > deadline:
            notices.append(f"From {artifact.path} on, files were not checked for hidden content. Use `hitl preview`.")
            break
        if isinstance(found := folder.flags(artifact), Problem):
            notices.append(found.message)
        elif found:
            flags[artifact.path] = in_order(found)
            notices.append(f"{artifact.path} has {in_words(found)} ({', '.join(in_order(found))}).")
    return Report(report.exit_code, {**report.data, "notices": notices, "flags": flags})


def _repeated(state: GateState, ask: Ask, hashes: Mapping[str, str], *, strict: bool) -> Request | None:
    """The answered or overtaken request that this one repeats. A late retry must put nothing back, and ask nobody."""
    own = Own(ask.attempt)
    if ask.attempt is None or not any(own.names(round_.request) for round_ in state.rounds):
        return None
    earlier, is_present = asked_before(state, ask, hashes), own.names(state.request)
    if is_present and not strict:
        return None
    if is_present and state.live and state.live.status is RoundStatus.PENDING:
        # While it is undecided it may be corrected, but not taken back to an older version.
        return earlier if earlier not in (state.request, state.live.request) else None
    if earlier is None and strict:
        message = f"Attempt `{ask.attempt}` at gate `{ask.gate}` already asked about something else."
        raise Conflict(message, "Give a new `attempt`, or none.")
    return earlier


def _report(snapshot: Snapshot, ask: Ask, own: Own, *, changed: bool) -> Report:
    """Made under the lock, before another caller can ask at the same gate."""
    report = report_of(snapshot, ask.gate, own)
    notices = report.data["notices"]
    if ask.attempt is not None and not changed and report.exit_code in (Next.REVISE, Next.STOP):
        notices = [*notices, f"Attempt `{ask.attempt}` was asked before. To ask again, give a new `attempt`, or none."]
    return Report(report.exit_code, {**report.data, "notices": notices, "changed": changed})


def _edits(snapshot: Snapshot, ask: Ask) -> list[Edit]:
    doc = snapshot.doc
    if not snapshot.folder.manifest_names and all(filed.earlier for filed in snapshot.filed.values()):
        doc = parse_file(b"", snapshot.manifest_name)
    if doc is None or not isinstance(doc.root, Map | None):
        raise HitlError.of(snapshot.problems[0])
    state = snapshot.state(ask.gate)
    status = snapshot.verdict(ask.gate).status if snapshot.manifest else VerdictStatus.NOT_REACHED
    try:
        if state.clash:
            raise HitlError.of(state.clash)
        edits = Editor(doc, snapshot.manifest, snapshot.settings.layout).ask(ask, state, status)
        if edits:
            _refuse_damage(snapshot, ask, splice(doc, edits))
    except HitlError as error:
        raise HitlError.of(snapshot.placed(error.problem)) from None
    return edits


def _refuse_damage(snapshot: Snapshot, ask: Ask, data: bytes) -> None:
    after = read_manifest(parse_file(data, snapshot.manifest_name), snapshot.settings.layout)
    if problem := next(iter(after.gate(ask.gate).details.problems), None):
        raise HitlError(problem.message, problem.cure)
    if not after.gate(ask.gate).halts:
        raise HitlError(f"The manifest would not halt at `{ask.gate}`.", "Choose another id, such as design-signoff.")
    for gate, state in snapshot.gates.items():
        if gate != ask.gate and file_key(gate) == file_key(ask.gate):
            raise HitlError(f"`{ask.gate}` would share a record file with the gate `{gate}`.", "Choose another id.")
        if state.record and state.gate.phases and not after.gate(gate).phases:
            cure = f"Ask at `{gate}`, or leave the phase out to make `{ask.gate}` a gate of its own."
            raise HitlError(f"Phase `{ask.phase}` was already asked about as the gate `{gate}`.", cure)


def resume(settings: Settings, slug: str, gate: str, *, own: Own = ANY, taker: str = "") -> Report:
    """End the halt and take the decision. The exit code is 0 for the one caller who takes an approval.

    One who names itself as `taker` gets 0 again on a repeat, so that an answer lost on its way loses nothing.
    """

    def attempt(snapshot: Snapshot) -> Report | None:
        require_watched(settings, has_record=any(filed.record or filed.problem for filed in snapshot.filed.values()))
        if (code := _resume(snapshot, gate, own, taker)) is None:
            return None
        return Report(code, {**report_of(Snapshot(settings, slug), gate, own).data, "next": word_for(code)})

    return until_saved(settings, slug, attempt)


def _resume(snapshot: Snapshot, gate: str, own: Own, taker: str) -> int | None:
    manifest = snapshot.readable()
    state, verdict = snapshot.known_state(gate), snapshot.verdict(gate)
    if past := overtaken(state, own):
        used = past.taken and past.round and past.round.status is RoundStatus.APPROVED
        return ALREADY_TAKEN if used else past.verdict.alone
    last = state.last
    if last and state.taken:
        same_halt = not state.halt or last.digest == state.request.digest
        repeat = (
            last.status is RoundStatus.APPROVED and same_halt and (verdict.alone is not Next.REPAIR or verdict.lapsed)
        )
        mine = taker and snapshot.records.taken_by(state.filed, last.number, taker)
        return ALREADY_TAKEN if repeat and not (mine and verdict.alone is Next.PROCEED) else verdict.alone
    if last and last.cancelled and state.current and snapshot.doc:
        others = [other for other in snapshot.gates.values() if other.id != gate]
        edits = Editor(snapshot.doc, manifest, snapshot.settings.layout).resume(state, others)
        return verdict.alone if save_edits(snapshot, edits) else None
    answered = (
        last
        and (state.current or not state.halt)
        and verdict.status in (VerdictStatus.APPROVED, VerdictStatus.CHANGES_REQUESTED)
    )
    if not (last and answered and snapshot.doc) or verdict.doubts:
        return verdict.alone
    others = [other for other in snapshot.gates.values() if other.id != gate]
    if not save_edits(snapshot, Editor(snapshot.doc, manifest, snapshot.settings.layout).resume(state, others)):
        return None
    first = snapshot.records.take(state.filed, last.number, taker)
    return verdict.alone if first or verdict.alone else ALREADY_TAKEN


def wait(settings: Settings, slug: str, gate: str | None, timeout: timedelta | None, own: Own = ANY) -> Report:
    """Check until the answer is not `wait`, or the time is up."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout.total_seconds())
    seen, since = None, 0.0
    while True:
        snapshot = Snapshot(settings, slug)
        late = time.monotonic() >= deadline
        says = snapshot.manifest and {name: verdict.status for name, verdict in snapshot.verdicts.items()}
        if says != seen or not since:
            seen, since = says, time.monotonic()
        # A manifest that is being saved may look lifted or broken for a moment.
        if late or snapshot.quiet_for() > POLL or time.monotonic() - since > STEADY:
            report = report_of(snapshot, gate, own)
            if late or report.exit_code != Next.WAIT:
                return report
        stamps = snapshot.folder.stamps()
        until = min(deadline, time.monotonic() + (5 if snapshot.quiet_for() > 2 * POLL else POLL))
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(POLL, left))
            if stamps.differ(str(snapshot.folder.path)):
                break
