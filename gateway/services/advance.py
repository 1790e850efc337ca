"""Writing the events that one record lacks."""

from __future__ import annotations

import logging
import sqlite3
from datetime import UTC, datetime

from gateway.core.delivery.holds import holds
from gateway.core.gate.call_events import start_if_new, with_call_events
from gateway.core.gate.missing_events import MissingEvents, missing_events
from gateway.core.gate.state import RequestState
from gateway.core.record.events import Draft, Postponed
from gateway.core.request.key import CallKey, Scope
from gateway.services import standing
from gateway.services.context import Gateway, Serving
from gateway.services.reading.call import CallSnapshot
from gateway.services.reading.snapshot import Snapshot
from gateway.services.recording import commit
from gateway.services.sightings import Settling
from gateway.store.engagement import replies
from gateway.store.state.ledger import Ledger

log = logging.getLogger(__name__)


def advance(
    gateway: Gateway, snapshot: Snapshot, state: RequestState, settling: Settling, *, may_expire: bool
) -> MissingEvents:
    """Write the events that one record lacks, and return them. The caller holds the lock."""
    # In this order, a time from after a sleep always comes with the wait for late answers.
    now = gateway.now()
    if isinstance(gateway.mode, Serving):
        gateway.mode.notice_sleep()
    expire_from = gateway.expire_from if may_expire else datetime.max.replace(tzinfo=UTC)
    held = _holds(gateway, snapshot, state)
    missing = missing_events(state, now=now, settled=settling.settled, expire_from=expire_from, holds=held)
    if isinstance(snapshot, CallSnapshot):
        missing = _of_call(gateway, snapshot, missing, now)
    if missing.drafts:
        commit(gateway, snapshot, state, missing.drafts)
    if missing.drafts and settling.settled:
        gateway.sightings.forget_gate(snapshot.scope, state.id)
    if state.record and not state.clash:
        replies.discard(snapshot.folder, state.on_disk.replies)
    return missing


def _of_call(gateway: Gateway, snapshot: CallSnapshot, missing: MissingEvents, now: datetime) -> MissingEvents:
    """Add a call's own events. If a standing approval covers a new call, that takes the place of asking people."""
    state = snapshot.call
    standing.drop_count_if_over(snapshot)
    missing = with_call_events(missing, state, standing.used_of(snapshot), snapshot.settings, now)
    start = start_if_new(missing, state)
    if start is None or (found := standing.find_cover(snapshot, start)) is None:
        return missing
    given, covered = found
    standing.count_cover(snapshot, given, covered)
    if given.standing.terms.is_used_up(covered.used):
        gateway.schedule(Scope(snapshot.slug, given.key))
    return MissingEvents([Draft(covered, state.on_disk.next_round, state.request.digest)])


def advance_now(gateway: Gateway, slug: str, key: CallKey) -> None:
    """Write what a new call's record lacks, without waiting for the watcher. The messages follow its next pass."""
    with gateway.locked(slug, key.name) as snapshot:
        state = snapshot.state(key.name)
        advance(gateway, snapshot, state, note_files(gateway, snapshot, state), may_expire=False)


def note_files(gateway: Gateway, snapshot: Snapshot, state: RequestState) -> Settling:
    """Note what a request's files say now, and return whether that has settled."""
    return gateway.sightings.note_gate(snapshot, state, gateway.now(), watched=isinstance(gateway.mode, Serving))


def _holds(gateway: Gateway, snapshot: Snapshot, state: RequestState) -> list[Postponed]:
    """Return the times for which the gateway has held back the messages of a round that can expire."""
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
