"""What the services that sign or send share, and the one way that they add to a record."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from gateway.core.errors import HitlError, NotFound
from gateway.core.gate.missing_events import Watch
from gateway.core.gate.state import GateState
from gateway.core.record.chain import Record, append
from gateway.core.record.events import Draft
from gateway.core.settings import Settings
from gateway.core.times import stamp
from gateway.logs import log_event
from gateway.services.snapshot import Snapshot
from gateway.store.engagement import objects
from gateway.store.engagement.folder import Folder, Root
from gateway.store.files import lock_folder
from gateway.store.state import signing_keys
from gateway.store.state.database import Database
from gateway.store.state.links import Links

SETTLE = 0.1
"""Seconds for which a file must be left alone before it is believed, since half-written files parse."""
_LOGGED = ("person", "channel", "decision", "by")


def real_time() -> datetime:
    return datetime.now(UTC)


class Gateway:
    def __init__(self, settings: Settings, *, now: Callable[[], datetime] = real_time, settle: float = SETTLE) -> None:
        self.settings = settings
        """Replaced whole when the file is saved, so read it once for each piece of work."""
        self.now = now
        self.settle = settle
        self.root = Root(settings)
        self.database = Database(settings.state_dir)
        self.links = Links(self.database)
        self.listeners: list[Callable[[str, Snapshot | None], None]] = []
        """Told after each reconcile, under the engagement's lock. None means that the engagement is gone."""
        self.poke: Callable[[str], None] | None = None
        """How a running server is asked to reconcile an engagement at once."""
        self.expire_from = datetime.min.replace(tzinfo=UTC)
        self.watches: dict[str, dict[str, Watch]] = {}

    def snapshot(self, slug: str) -> Snapshot:
        with self._unless_away():
            return Snapshot(self.settings, slug)

    @contextmanager
    def locked(self, slug: str, *, timeout: float = 10.0) -> Iterator[Snapshot]:
        """Lock the engagement and read it. Raises `NotFound`, `Busy` or `OSError`."""
        with self._unless_away():
            path = Folder(self.settings, slug).path
        with lock_folder(path, timeout=timeout):
            yield self.snapshot(slug)

    @contextmanager
    def _unless_away(self) -> Iterator[None]:
        try:
            yield
        except NotFound:
            self.root.check(self.settings)
            raise

    def restored(self, snapshot: Snapshot) -> Snapshot:
        """Put back each record that was deleted, rolled back or edited, and read again if there was one."""
        # With no manifest, the folder is most likely being removed.
        damaged = [filed for filed in snapshot.filed.values() if not filed.hands_off and snapshot.folder.manifest_names]
        again = False
        for filed in damaged:
            if filed.problem and filed.remembered:
                gate, cause = filed.remembered.gate, filed.problem.message
                report = f"The record of gate `{gate}` was restored at {stamp(self.now())}. {cause}"
                snapshot.records.restore(filed, filed.remembered, report)
                log_event("restored", warning=True, engagement=snapshot.slug, gate=gate, cause=cause)
                again = True
        return self.snapshot(snapshot.slug) if again else snapshot

    def commit(self, snapshot: Snapshot, state: GateState, drafts: Sequence[Draft]) -> Record:
        """Sign events and write them durably. `snapshot` comes from `locked`, and is out of date afterwards."""
        if problem := state.clash or (state.filed.problem if state.filed.hands_off else None):
            raise HitlError.of(snapshot.placed(problem))
        signer = signing_keys.signer(self.settings.state_dir)
        record = append(state.record, drafts, engagement=snapshot.slug, gate=state.id, now=self.now(), signer=signer)
        if state.last is None or record.last.number != state.last.number:
            objects.store(snapshot.folder, *(one for one in record.last.request.artifacts if one.sha256))
        snapshot.records.write(state.filed, record)
        for signed in record.events[-len(drafts) :]:
            said: dict[str, Any] = {key: signed.data[key] for key in _LOGGED if key in signed.data}
            refs = record.last.request.refs
            log_event(signed.event.NAME, engagement=snapshot.slug, gate=state.id, round=signed.round, **said, refs=refs)
        return record
