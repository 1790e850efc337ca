"""One reading of one call. It reads no other call, and no gate."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime

from gateway.core.calls.asking import Asking, as_manifest
from gateway.core.calls.wording import CallWording
from gateway.core.gate.final_calls import has_run
from gateway.core.gate.state import Filed, GateState
from gateway.core.gate.state_builder import Gates
from gateway.core.request.key import file_id, file_key
from gateway.core.settings import Settings
from gateway.errors import HitlError, NotFound, Problem
from gateway.services.snapshot import Snapshot
from gateway.store.engagement.calls import CallRecords
from gateway.store.engagement.folder import CALLS, OWN, Folder
from gateway.store.state.signing_keys import trusted_keys


class CallSnapshot(Snapshot):
    """Its only gate is the call, and it has none if nobody asked. Raises `NotFound` if there is no such folder."""

    records: CallRecords

    def __init__(
        self, settings: Settings, slug: str, name: str, *, now: datetime | None = None, unwritten: Asking | None = None
    ) -> None:
        """`unwritten` stands in for the caller's file."""
        self.folder = Folder(settings, slug)
        self.settings, self.slug, self.scope = settings, self.folder.slug, name
        self.focus, self._now = name, now or datetime.now(UTC)
        self.records = CallRecords(self.folder, settings.state_dir, trusted_keys(settings), name)
        self.manifest_name, self.doc, self.unreadable = self.records.asking_path, None, None
        self.filed = self.records.load()
        filed = self.filed.get(file_key(name)) or Filed(name=file_id(name))
        # Once people have been asked, the record says about what, whatever becomes of the caller's file.
        known = filed.record or filed.renamed or filed.remembered
        self.asking = Asking.recorded(known.last.request) if known else unwritten or self._read_asking()
        self.taken = has_run(filed)
        client = known.last.context.client if known else self._client() if self.asking else ""
        self.manifest = as_manifest(self.asking, halted=not self.taken, client=client)
        if self.unreadable:
            self.manifest = replace(self.manifest, problems=(self.unreadable,))
        self._gates = Gates(self.slug, self.manifest, self.filed, self.folder, settings, named=slug, now=self._now)
        if self.asking is None:
            self.gates = {}

    def _read_asking(self) -> Asking | None:
        try:
            return self.records.asking()
        except HitlError as error:
            self.unreadable = error.problem.in_file(self.manifest_name)
        except OSError as error:
            message, cure = f"The call cannot be read: {error.strerror}.", "Make it a readable, regular file."
            self.unreadable = Problem(message, cure, self.manifest_name)
        return None

    def _client(self) -> str:
        manifest = self._read_manifest()[1] if self.folder.manifest_names else None
        return manifest.client if manifest else ""

    def worded(self, problem: Problem) -> Problem:
        return CallWording([self.asking.call if self.asking else None]).problem(problem)

    def placed(self, problem: Problem) -> Problem:
        return super().placed(self.worded(problem))

    @property
    def is_there(self) -> bool:
        return self.folder.note(self.manifest_name) or self.records.is_open

    @property
    def is_open(self) -> bool:
        """Whether anyone has yet to answer it, or to mend it."""
        return bool(self.problems) or any(
            (state.halt and not state.current) or state.pending_round for state in self.gates.values()
        )

    def known_state(self, gate: str) -> GateState:
        if self.unreadable:
            raise HitlError.of(self.placed(self.unreadable))
        if self.asking is None or gate != self.scope:
            raise NotFound(f"`{self.slug}` has no such call.", "Check its id. The first `permit` with an id asks.")
        return self.state(gate)

    def quiet_for(self) -> float:
        """Its files are written whole and under the lock, so only a loss is waited out: it may be an `rm -r`."""
        if any(filed.problem for filed in self.filed.values()):
            return self.folder.quiet_for([*filter(self.folder.note, (".", OWN, CALLS))])
        return float("inf")
