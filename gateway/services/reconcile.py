"""Compare an engagement's files with its records and do what is missing.

Start-up, recovery from a crash and everyday work are all this one function; events and timers only say when.
"""

from __future__ import annotations

import logging
import sqlite3
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TypeAlias

from gateway.core.delivery.holds import holds
from gateway.core.edits.approvals_entry import entry_edits
from gateway.core.gate.changing import REST, has_no_round
from gateway.core.gate.missing_events import MissingEvents, missing_events
from gateway.core.gate.state import GateState, Halt
from gateway.core.record.events import Postponed
from gateway.core.request.key import scope_of, unit_of
from gateway.errors import HitlError, NotFound, Problem
from gateway.services.calls.snapshot import CallSnapshot
from gateway.services.context import Gateway
from gateway.services.manifest_edits import save_edits
from gateway.services.second_copies import lost_calls, mirror
from gateway.services.snapshot import Snapshot
from gateway.store.engagement import objects, replies
from gateway.store.engagement.calls import journal_length
from gateway.store.engagement.folder import CALLS, OWN, Away, Stamps
from gateway.store.files import Busy, sweep_temps
from gateway.store.state import changing_marks
from gateway.store.state.ledger import Ledger
from gateway.store.state.object_copies import ObjectCopies
from gateway.yamldoc import SpliceError

RETRY = timedelta(seconds=5)
CHANGING_PACE = timedelta(seconds=1)
"""How often the files of a request that keeps changing are hashed."""
Asked: TypeAlias = Mapping[str, tuple[Halt | None, str]]
"""By gate, its halt and its request's digest."""
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Look:
    """When to look again."""

    stamps: Stamps | None = None
    """None for a folder that is no engagement."""
    again_at: datetime | None = None
    restless: Asked | None = None
    """Set when work was left because files were still being written."""
    changing: bool = False
    """A request keeps changing, so the next change to a file is no news."""


def reconcile(gateway: Gateway, slug: str, gate: str = "", *, sweep: bool = False, steady: Asked | None = None) -> Look:
    """All of an engagement's gates, or the one call that `gate` names.

    `steady` is the last `Look.restless` of files that never rest: a gate is believed if it still asks the same.
    """
    try:
        with gateway.locked(slug, gate, timeout=1.0, cached_hashes=True) as snapshot:
            if sweep and not scope_of(gate):
                _sweep(snapshot)
            # People are asked about these, so a change that moved no file time must not go unseen.
            if snapshot.folder.cache_was_wrong(snapshot.halted_files):
                snapshot = gateway.again(snapshot)
            return _reconcile(gateway, snapshot, steady, sweep)
    except Busy:
        return Look(again_at=gateway.now() + timedelta(seconds=gateway.settle))
    except Away:
        gateway.watches.pop(slug, None)
        return Look(again_at=gateway.now() + RETRY)
    except NotFound:
        gateway.watches.pop(slug, None)
        return Look() if _tell(gateway, slug, None) else Look(again_at=gateway.now() + RETRY)


def changed(gateway: Gateway, slug: str, gate: str = "") -> None:
    """After a commit: have the manifest entry, the board and the messages follow."""
    if gateway.poke:
        gateway.poke(unit_of(slug, gate))
        return
    with suppress(OSError):
        if reconcile(gateway, slug, gate).restless is not None:
            time.sleep(gateway.settle)
            reconcile(gateway, slug, gate)


def _reconcile(gateway: Gateway, snapshot: Snapshot, steady: Asked | None, sweep: bool) -> Look:
    lost_for = _since_loss(snapshot)
    rest = gateway.settle - min(snapshot.quiet_for(), lost_for)
    asked: Asked = {state.id: (state.halt, state.request.digest) for state in snapshot.gates.values()}
    moving: set[str] = set()
    if rest > 0:
        if steady is None or snapshot.manifest is None:
            return Look(snapshot.folder.stamps(), gateway.now() + timedelta(seconds=rest), asked)
        moving = {gate for gate in {*asked, *steady} if asked.get(gate) != steady.get(gate)}
    # Only artifacts are being written, so they alone are in doubt.
    manifest_rests = rest <= 0 or min(snapshot.folder.quiet_for([snapshot.manifest_name]), lost_for) >= gateway.settle
    changing = {gate for gate in moving if gate in asked and has_no_round(snapshot.gates[gate])}
    times: list[datetime | None] = [gateway.now() + CHANGING_PACE] if changing else []
    troubles: list[Problem] = []
    if snapshot.manifest is None:
        gateway.watches.pop(snapshot.unit, None)
    elif manifest_rests or not moving:
        snapshot = _advance_all(gateway, snapshot, moving, times, troubles, changing)
        try:
            if not (manifest_rests and _mend_entries(snapshot)):
                times.append(gateway.now() + timedelta(seconds=gateway.settle))
        except (OSError, SpliceError) as error:
            troubles.append(_trouble("The decision is on record, but the manifest could not be updated", error))
    if moving - changing:
        times.append(gateway.now() + timedelta(seconds=rest))
    for gate in changing:
        changing_marks.mark(snapshot.settings.state_dir, snapshot.slug, gate)
    if troubles:
        times.append(gateway.now() + RETRY)
        snapshot.problems.extend(map(snapshot.placed, troubles))
    if not _tell(gateway, snapshot.slug, snapshot):
        times.append(gateway.now() + RETRY)
    # After the messages, which must not wait for a large file to be copied.
    if sweep or lost_for >= gateway.settle:
        times.append(_use_second_copies(gateway, snapshot, sweep))
    if isinstance(snapshot, CallSnapshot):
        # Last of all, so that after a crash the call is found again, and nothing that it owes is lost.
        snapshot.records.set_open(any(times) or snapshot.is_open)
    again_at = min(filter(None, times), default=None)
    return Look(snapshot.folder.stamps(), again_at, asked if moving else None, bool(changing))


def _use_second_copies(gateway: Gateway, snapshot: Snapshot, sweep: bool) -> datetime | None:
    """Copy the stored bytes to where they are missing, and have lost calls restored. Returns when to try again."""
    folder = snapshot.folder
    if not (snapshot.is_there or snapshot.only_calls):
        return None
    try:
        mirror(snapshot)
        # Listing the calls takes time, so it waits for a start or for a sign that they were all removed.
        lost = lost_calls(snapshot) if not snapshot.scope and (sweep or not journal_length(folder)) else []
        if lost and not sweep and folder.quiet_for([*filter(folder.note, (".", OWN, CALLS))]) < gateway.settle:
            return gateway.now() + timedelta(seconds=gateway.settle)
        for call in lost:
            call.set_open(True)
    except (OSError, HitlError) as error:
        log.warning("The second copies of %s are not in step yet: %s", snapshot.slug, error)
        return gateway.now() + RETRY
    return None


def _since_loss(snapshot: Snapshot) -> float:
    """Putting files back into a folder that is being removed would make `rm -r` fail."""
    folder, lasts = snapshot.folder, (state.last for state in snapshot.gates.values())
    stored = (objects.object_path(one) for last in lasts if last for one in last.request.artifacts if one.sha256)
    if any(filed.problem and filed.remembered for filed in snapshot.filed.values()) or not all(
        map(folder.note, stored)
    ):
        return folder.quiet_for([*filter(folder.note, (".", OWN, f"{OWN}/objects"))])
    return float("inf")


def _advance_all(
    gateway: Gateway,
    snapshot: Snapshot,
    skipped: Collection[str],
    times: list[datetime | None],
    troubles: list[Problem],
    changing: set[str],
) -> Snapshot:
    try:
        snapshot = gateway.restored(snapshot)
    except (OSError, HitlError) as error:
        troubles.append(_trouble("A record could not be restored", error))
        return snapshot
    watches = gateway.watches.get(snapshot.unit, {})
    for gate in watches.keys() - snapshot.gates.keys():
        del watches[gate]
    wrote = False
    for state in (state for state in snapshot.gates.values() if state.id not in skipped):
        try:
            missing = advance(gateway, snapshot, state, may_expire=True)
            wrote |= bool(missing.drafts)
            times.append(missing.again_at)
            if missing.changing:
                changing.add(state.id)
            elif not missing.drafts:
                _keep_copies(snapshot, state)
        except objects.Changed:
            times.append(gateway.now() + timedelta(seconds=gateway.settle))
        except (OSError, HitlError) as error:
            troubles.append(replace(_trouble(f"Gate `{state.id}` could not be recorded", error), gate=state.id))
    if wrote:
        # New events bring new timers, which the next pass finds. The messages leave first.
        times.append(gateway.now() + timedelta(seconds=gateway.settle))
    return gateway.again(snapshot) if wrote else snapshot


def advance(gateway: Gateway, snapshot: Snapshot, state: GateState, *, may_expire: bool) -> MissingEvents:
    """Write the events that one gate's record lacks."""
    # In this order, a time from after a sleep always comes with the wait for late answers.
    now = gateway.now()
    gateway.notice_jump()

    watches = gateway.watches.setdefault(snapshot.unit, {})
    missing = missing_events(
        state,
        snapshot.manifest,
        snapshot.folder,
        now=now,
        watch=watches.pop(state.id, None),
        run_halt_wait=snapshot.settings.run_halt_wait,
        expire_from=gateway.expire_from if may_expire else datetime.max.replace(tzinfo=UTC),
        rest=_rest(gateway, snapshot),
        holds=_holds(gateway, snapshot, state),
    )
    if missing.watch and not missing.drafts:
        watches[state.id] = missing.watch
    if not watches:
        del gateway.watches[snapshot.unit]
    if missing.drafts:
        gateway.commit(snapshot, state, missing.drafts)
    replies.discard(snapshot.folder, state.filed.replies if state.record and not state.clash else ())
    return missing


def _rest(gateway: Gateway, snapshot: Snapshot) -> timedelta:
    """None where files are believed at once, or where nothing watches them and their times show that they rest."""
    rested = gateway.poke is None and snapshot.quiet_for() > REST.total_seconds()
    return timedelta() if rested or not gateway.settle else REST


def _holds(gateway: Gateway, snapshot: Snapshot, state: GateState) -> list[Postponed]:
    if not (state.pending_round and state.policy.expire_after):
        return []
    ledger = Ledger(gateway.database)
    try:
        held = ledger.held_back(snapshot.slug, state.id, state.pending_round.number)
        return holds(state.pending_round, held, ledger.digests, snapshot.settings)
    except sqlite3.Error as error:
        # An answer must not depend on the ledger.
        log.warning("Whether requests of %s are held back is not known (%s).", snapshot.slug, error)
        return []


def _keep_copies(snapshot: Snapshot, state: GateState) -> None:
    folder, record, copy = snapshot.folder, state.record, state.filed.remembered
    if record is None:
        return
    if copy is None or copy.head != record.head:
        snapshot.records.remember(state.filed, record)
    for artifact in record.last.request.artifacts:
        needed = artifact.sha256 and (state.open_round or not folder.note(objects.object_path(artifact)))
        if needed and folder.artifact(artifact.path) == artifact and not objects.is_stored(folder, artifact):
            objects.store(folder, artifact)


def _mend_entries(snapshot: Snapshot) -> bool:
    """False if the orchestrator wrote the manifest first."""
    doc, manifest = snapshot.doc, snapshot.manifest
    if doc is None or manifest is None:
        return True
    return save_edits(
        snapshot, [edit for state in snapshot.gates.values() for edit in entry_edits(doc, manifest, state)]
    )


def _sweep(snapshot: Snapshot) -> None:
    with suppress(OSError, HitlError):
        own = snapshot.folder.own_folder
        for folder in (
            snapshot.folder.path,
            own(),
            own("objects"),
            own("taken"),
            own(replies.FOLDER),
            own("displaced"),
            own("calls"),
            own("calls", "open"),
            own("calls", "taken"),
            snapshot.records.memory,
            snapshot.records.memory / "calls",
            ObjectCopies(snapshot.folder, snapshot.settings.state_dir).path,
        ):
            sweep_temps(folder, keep=own("displaced"))
        if any(filed.record for filed in snapshot.filed.values()):
            snapshot.records.note_identity()


def _trouble(what: str, error: OSError | HitlError) -> Problem:
    if isinstance(error, HitlError):
        return replace(error.problem, message=f"{what}: {error.problem.message}")
    return Problem(f"{what}: {error.strerror}.", "Free some space or mend the permissions; it is tried again.")


def _tell(gateway: Gateway, slug: str, snapshot: Snapshot | None) -> bool:
    heard = True
    for listener in gateway.listeners:
        try:
            listener(slug, snapshot)
        except Exception as error:
            # The board must still follow when the ledger fails, and the other way round.
            cause = str(error) if isinstance(error, OSError | sqlite3.Error) else None
            log.error("News of %s is held up (%s); trying again soon.", slug, cause or "a bug", exc_info=not cause)
            heard = False
    return heard
