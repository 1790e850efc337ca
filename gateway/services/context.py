"""What the services that sign or send share, and the one way that they add to a record."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from gateway.core.gate.inputs import StoredInputs
from gateway.core.gate.missing_events import Watch, about
from gateway.core.gate.state import Filed, GateState
from gateway.core.record.chain import Record, append
from gateway.core.record.events import Draft, Ended, start_of
from gateway.core.record.signing import Signer
from gateway.core.settings import Settings
from gateway.core.times import stamp
from gateway.errors import HitlError, NotFound
from gateway.logs import log_event
from gateway.services.calls.snapshot import CallSnapshot
from gateway.services.reading import read
from gateway.services.signing import StateGuard, key_in_use
from gateway.services.snapshot import Snapshot
from gateway.store.engagement import objects
from gateway.store.engagement.folder import Folder, Root
from gateway.store.files import lock_folder
from gateway.store.state.database import Database
from gateway.store.state.links import Links

SETTLE = 0.1
"""Seconds for which a file must be left alone before it is believed, since half-written files parse."""
_LOGGED = ("person", "channel", "decision", "by")


def real_time() -> datetime:
    return datetime.now(UTC)


def _remake_input_lists(snapshot: Snapshot) -> None:
    """While the files still give the same bytes. Until they change, no verdict depends on this."""
    if snapshot.manifest:
        stored = StoredInputs(snapshot.manifest, snapshot.folder)
        for record in filter(None, (filed.record for filed in snapshot.filed_so_far)):
            stored.are_whole(record.last)
        with suppress(OSError, HitlError):
            objects.put(snapshot.folder, *stored.remade.values())


class Gateway:
    def __init__(self, settings: Settings, *, now: Callable[[], datetime] = real_time, settle: float = SETTLE) -> None:
        self.settings = settings
        """Replaced whole when the file is saved, so read it once for each piece of work."""
        self.now = now
        self.settle = settle
        self.root = Root(settings)
        self.state_guard: StateGuard | None = None
        """Set by a running server."""
        self.database = Database(settings.state_dir, self._require_state)
        self.links = Links(self.database)
        self.listeners: list[Callable[[str, Snapshot | None], None]] = []
        """Told after each reconcile, under the engagement's lock. None means that the engagement is gone."""
        self.poke: Callable[[str], None] | None = None
        """How a running server is asked to reconcile an engagement, or one call, at once. See `unit_of`."""
        self.expire_from = datetime.min.replace(tzinfo=UTC)
        self.notice_jump: Callable[[], None] = lambda: None
        """How a running server is asked to put off `expire_from` if the machine has slept since it last looked."""
        self.watches: dict[str, dict[str, Watch]] = {}

    def _require_state(self) -> None:
        if self.state_guard:
            self.state_guard.check()

    def signer(self) -> Signer:
        self._require_state()
        return key_in_use(self.settings, self.now())

    def snapshot(self, slug: str, gate: str = "", *, cached_hashes: bool = True) -> Snapshot:
        """Links, messages and policies go by an engagement's own name, so another name for it is `NotFound` here."""
        self._require_state()
        with self._unless_away():
            snapshot = read(self.settings, slug, gate, cached_hashes=cached_hashes, now=self.now())
        if snapshot.slug != slug:
            raise NotFound(f"`{slug}` is another name for `{snapshot.slug}`.", f"Use `{snapshot.slug}`.")
        return snapshot

    def again(self, snapshot: Snapshot) -> Snapshot:
        return self.snapshot(snapshot.slug, snapshot.focus)

    @contextmanager
    def locked(
        self, slug: str, gate: str = "", *, timeout: float = 10.0, cached_hashes: bool = False
    ) -> Iterator[Snapshot]:
        """Lock the engagement and read it, or the call that `gate` names. Raises `NotFound`, `Busy` or `OSError`."""
        with self._unless_away():
            path = Folder(self.settings, slug).path
        with lock_folder(path, timeout=timeout):
            snapshot = self.snapshot(slug, gate, cached_hashes=cached_hashes)
            try:
                yield snapshot
            except HitlError as error:
                if isinstance(snapshot, CallSnapshot):
                    error.problem = snapshot.worded(error.problem)
                raise

    @contextmanager
    def _unless_away(self) -> Iterator[None]:
        try:
            yield
        except NotFound:
            self.root.check(self.settings)
            raise

    def restored(self, snapshot: Snapshot) -> Snapshot:
        """Of the records that were read, put back each that was deleted, rolled back or edited, and read again."""
        damaged = [filed for filed in snapshot.filed_so_far if not filed.hands_off and snapshot.is_there]
        again = False
        for filed in damaged:
            if filed.earlier and not filed.earlier.last.folder_replaced:
                self._close_earlier(snapshot, filed, filed.earlier)
                again = True
            if filed.problem and filed.remembered:
                gate, cause = filed.remembered.gate, filed.problem.message
                report = f"The record of gate `{gate}` was restored at {stamp(self.now())}. {cause}"
                snapshot.records.restore(filed, filed.remembered, report)
                log_event("restored", warning=True, engagement=snapshot.slug, gate=gate, cause=cause)
                again = True
        snapshot = self.again(snapshot) if again else snapshot
        _remake_input_lists(snapshot)
        return snapshot

    def _close_earlier(self, snapshot: Snapshot, filed: Filed, earlier: Record) -> None:
        """Only the state folder's copy says so: the new folder gets a record when its gate of this name is asked."""
        drafts, signer = [about(earlier.last, Ended("folder_replaced"))], self.signer()
        closed = append(earlier, drafts, engagement=snapshot.slug, gate=earlier.gate, now=self.now(), signer=signer)
        if not snapshot.records.remember(filed, closed, durable=True):
            raise HitlError("The state folder cannot be written.", "Mend its permissions, or free some space.")
        log_event("folder replaced", warning=True, engagement=snapshot.slug, gate=earlier.gate)

    def commit(self, snapshot: Snapshot, state: GateState, drafts: Sequence[Draft]) -> Record:
        """Sign events and write them durably. `snapshot` comes from `locked`, and is out of date afterwards."""
        if problem := state.clash or (state.filed.problem if state.filed.hands_off else None):
            raise HitlError.of(snapshot.placed(problem))
        signer = self.signer()
        before = state.record or state.filed.earlier
        record = append(before, drafts, engagement=snapshot.slug, gate=state.id, now=self.now(), signer=signer)
        if state.last is None or record.last.number != state.last.number:
            objects.store(snapshot.folder, *(one for one in record.last.request.artifacts if one.sha256))
        for start in filter(None, (start_of(draft.event) for draft in drafts)):
            lacking = (data for name, data in start.lists.items() if snapshot.folder.stored(name) != data)
            objects.put(snapshot.folder, *lacking)
        snapshot.records.write(state.filed, record)
        for signed in record.events[-len(drafts) :]:
            said: dict[str, Any] = {key: signed.data[key] for key in _LOGGED if key in signed.data}
            refs = record.last.request.refs
            log_event(signed.event.NAME, engagement=snapshot.slug, gate=state.id, round=signed.round, **said, refs=refs)
        return record
