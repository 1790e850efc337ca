"""One reading of an engagement's manifest and of the records of its gates."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property

from gateway.core.check.assessment import Assessment
from gateway.core.check.resume_plan import Plan
from gateway.core.check.verdict import Next, Verdict, VerdictStatus
from gateway.core.gate.gate_states import GateStates
from gateway.core.gate.halts import GateState
from gateway.core.gate.on_disk import RecordOnDisk
from gateway.core.gate.state import RequestState
from gateway.core.manifest import COUNCIL, Manifest
from gateway.core.request.key import file_key
from gateway.core.settings import Settings
from gateway.errors import HitlError, NotFound, Problem
from gateway.services.reading.snapshot import Snapshot
from gateway.store.engagement.folder import CALLS, OWN, Folder, UnknownEngagement
from gateway.store.engagement.manifest_file import ManifestFile, misnamed_manifest, read_manifest_file
from gateway.store.engagement.records import Records
from gateway.store.state.signing_keys import trusted_keys
from gateway.text import humanize, suggestion


class OnlyCalls(NotFound):
    """An engagement has calls, and no gates to say anything about."""


class EngagementSnapshot(Snapshot):
    """Raises `NotFound` for a folder that is no engagement, and `OSError` for one that cannot be listed."""

    def __init__(
        self,
        settings: Settings,
        slug: str,
        *,
        focus: str = "",
        may_be_new: bool = False,
        cached_hashes: bool = False,
        now: datetime | None = None,
        manifest_file: ManifestFile | None = None,
    ) -> None:
        """Read the engagement. `cached_hashes` is for showing, and never for a reading that can say "proceed".

        If the record of the gate `focus` verifies, those of the others are read only when something asks for them.
        `manifest_file` stands in for the one on disk, to show what an edit would do.
        """
        super().__init__(settings, folder := Folder(settings, slug, cached_hashes=cached_hashes), None, now)
        lacks_no_manifest = not (folder.manifest_names or may_be_new or misnamed_manifest(folder))
        if lacks_no_manifest and not folder.note(OWN):
            raise UnknownEngagement(settings, slug)
        self.only_calls = lacks_no_manifest and _has_only_calls(folder)
        file = manifest_file or read_manifest_file(folder, settings.layout)
        self.source_name, self.doc, self.manifest = file.name, file.doc, file.manifest
        self.unreadable = self.placed(file.problem) if file.problem and not self.only_calls else None
        self.records, self._named = Records(folder, settings.state_dir, trusted_keys(settings)), slug
        self._focused = self._state_from_own_record(focus) if focus else None
        self._on_disk = None if self._focused else self._load_all()

    def _state_from_own_record(self, gate: str) -> GateState | None:
        # A top-level halt belongs to whichever gate's record explains it.
        if self.only_calls or self._run_is_halted:
            return None
        own = self.records.load(only=file_key(gate))
        record = own[file_key(gate)].record if file_key(gate) in own else None
        return self._states_from(own).state(gate) if record and record.gate == gate else None

    def _load_all(self) -> dict[str, RecordOnDisk]:
        on_disk = {} if self.only_calls else self.records.load()
        return on_disk | ({file_key(self._focused.id): self._focused.on_disk} if self._focused else {})

    def _states_from(self, on_disk: dict[str, RecordOnDisk]) -> GateStates:
        return GateStates(
            self.slug, self.manifest, on_disk, self.folder, self.settings, named=self._named, now=self.now
        )

    @property
    def _run_is_halted(self) -> bool:
        return self.manifest is not None and self.manifest.run_halted

    @property
    def on_disk(self) -> dict[str, RecordOnDisk]:
        if self._on_disk is None:
            self._on_disk = self._load_all()
        return self._on_disk

    @cached_property
    def _builder(self) -> GateStates:
        return self._states_from(self.on_disk)

    @cached_property
    def states(self) -> dict[str, GateState]:
        """The gates in play, in the manifest's order."""
        return self._builder.in_play()

    def state(self, name: str) -> GateState:
        if self._focused and name == self._focused.id:
            return self._focused
        # A gate with a record does not depend on the others, whose artifacts then need not be hashed.
        if not self._run_is_halted and (state := self._builder.state(name)).record:
            return state
        return self.states.get(name) or self._builder.state(name)

    def known_state(self, name: str) -> GateState:
        if self.only_calls:
            self.require_readable()
        known = {*self.states, *(self.manifest.gates if self.manifest else ())}
        if name in known:
            return self.state(name)
        phase = self.manifest.phases.get(name) if self.manifest else None
        cure = f"That phase's gate is `{phase.gate}`." if phase else suggestion(name, sorted(known), "gates")
        if name == COUNCIL:
            cure = "The council has not halted it."
        raise NotFound(f"`{self.slug}` has no gate `{name}`.", cure)

    def require_readable(self) -> Manifest:
        if self.only_calls:
            raise OnlyCalls(f"`{self.slug}` has tool calls, and no gates.", "Use `hitl permit` to hear about a call.")
        if self.manifest is None:
            raise HitlError.of(self.unreadable or Problem("The manifest cannot be read."))
        return self.manifest

    @property
    def is_there(self) -> bool:
        return bool(self.folder.manifest_names)

    @property
    def client(self) -> str:
        if self.manifest:
            return self.manifest.client or humanize(self.slug)
        return next((state.last.context.client for state in self.states.values() if state.last), humanize(self.slug))

    @cached_property
    def _assessment(self) -> Assessment:
        return Assessment(self.require_readable(), self.states, self.folder, self.now, self.is_changing)

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """Empty while the manifest is unreadable."""
        return self._assessment.verdicts if self.manifest else {}

    def verdict(self, name: str) -> Verdict:
        return self._assessment.verdict_alone(self.state(name))

    def status(self, state: RequestState) -> VerdictStatus:
        if verdict := self.verdicts.get(state.id):
            return verdict.status
        return VerdictStatus(state.last.status) if state.last else VerdictStatus.UNVERIFIED

    @property
    def plan(self) -> Plan:
        return self._assessment.plan if self.manifest else Plan()

    @property
    def problems(self) -> list[Problem]:
        if self.manifest is None:
            return [*filter(None, [self.unreadable])]
        found = self._assessment.problems
        if self.states and self.folder.note(OWN) and not self.folder.is_folder(OWN):
            found.append(Problem("No record can be kept here: it is a file or a symlink.", "Move it away.", OWN))
        return [*map(self.placed, (*found, *self.troubles))]

    @property
    def notices(self) -> list[Problem]:
        return [*map(self.placed, self._assessment.notices)] if self.manifest else []

    @property
    def next(self) -> Next:
        if self.problems:
            return Next.REPAIR
        return max((verdict.next for verdict in self.verdicts.values()), default=Next.PROCEED)

    @property
    def halted_files(self) -> list[str]:
        return [artifact.path for state in self.states.values() if state.halt for artifact in state.request.artifacts]

    def quiet_for(self, state: RequestState | None = None) -> float:
        files = [artifact.path for artifact in state.request.artifacts if state.halt] if state else self.halted_files
        return self.folder.quiet_for([self.source_name if self.folder.manifest_names else ".", *files])


def _has_only_calls(folder: Folder) -> bool:
    return folder.note(CALLS) and not any(name.endswith(".yaml") or name == "taken" for name in folder.names(OWN))
