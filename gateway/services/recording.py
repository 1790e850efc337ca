"""The one way to add to a record, and putting back the records that were lost. The caller holds the lock."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gateway.core.gate.missing_events import about
from gateway.core.gate.on_disk import RecordOnDisk
from gateway.core.gate.state import RequestState
from gateway.core.record.chain import Record, append
from gateway.core.record.events import Draft, Ended, start_of
from gateway.core.times import stamp
from gateway.errors import HitlError
from gateway.logs import log_event
from gateway.services.context import Gateway
from gateway.services.reading.snapshot import Snapshot
from gateway.store.engagement import objects

_LOGGED = ("person", "channel", "decision", "by")


def commit(gateway: Gateway, snapshot: Snapshot, state: RequestState, drafts: Sequence[Draft]) -> Record:
    """Sign events and write them durably. `snapshot` comes from `Gateway.locked`, and is out of date afterwards."""
    if problem := state.clash or (state.on_disk.problem if state.on_disk.hands_off else None):
        raise HitlError.of(snapshot.placed(problem))
    signer, before = gateway.signer(), state.record or state.on_disk.earlier
    record = append(before, drafts, engagement=snapshot.slug, gate=state.id, now=gateway.now(), signer=signer)
    if state.last is None or record.last.number != state.last.number:
        objects.store(snapshot.folder, *(file for file in record.last.request.artifacts if file.sha256))
    for start in filter(None, (start_of(draft.event) for draft in drafts)):
        lacking = (data for name, data in start.lists.items() if snapshot.folder.stored(name) != data)
        objects.put(snapshot.folder, *lacking)
    snapshot.records.write(state.on_disk, record)
    for signed in record.events[-len(drafts) :]:
        said: dict[str, Any] = {key: signed.data[key] for key in _LOGGED if key in signed.data}
        refs = record.last.request.refs
        log_event(signed.event.NAME, engagement=snapshot.slug, gate=state.id, round=signed.round, **said, refs=refs)
    return record


def restored(gateway: Gateway, snapshot: Snapshot, gate: str = "") -> Snapshot:
    """Put back each record that was deleted, rolled back or edited, and return a reading that has them.

    Work on one `gate` whose record is sound does not wait for the others to be read.
    """
    if not snapshot.is_there or (gate and snapshot.state(gate).record):
        return snapshot
    wrote = False
    for on_disk in (on_disk for on_disk in snapshot.on_disk.values() if not on_disk.hands_off):
        if on_disk.earlier and not on_disk.earlier.last.folder_replaced:
            _close_earlier(gateway, snapshot, on_disk, on_disk.earlier)
            wrote = True
        if on_disk.problem and (copy := on_disk.remembered):
            cause = on_disk.problem.message
            report = f"The record of {copy.label} was restored at {stamp(gateway.now())}. {cause}"
            snapshot.records.restore(on_disk, copy, report)
            log_event("restored", warning=True, engagement=snapshot.slug, gate=copy.gate, cause=cause)
            wrote = True
    return read_again(gateway, snapshot, gate) if wrote else snapshot


def read_again(gateway: Gateway, snapshot: Snapshot, gate: str = "") -> Snapshot:
    """Read the same scope as it is now."""
    return gateway.snapshot(snapshot.slug, snapshot.scope.call.name if snapshot.scope.call else gate)


def _close_earlier(gateway: Gateway, snapshot: Snapshot, on_disk: RecordOnDisk, earlier: Record) -> None:
    """End a former folder's record in the state folder's copy. The new folder gets one when its gate is asked."""
    drafts, signer = [about(earlier.last, Ended("folder_replaced"))], gateway.signer()
    closed = append(earlier, drafts, engagement=snapshot.slug, gate=earlier.gate, now=gateway.now(), signer=signer)
    if not snapshot.records.remember(on_disk, closed, durable=True):
        raise HitlError("The state folder cannot be written.", "Mend its permissions, or free some space.")
    log_event("folder replaced", warning=True, engagement=snapshot.slug, gate=earlier.gate)
