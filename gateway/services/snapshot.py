"""One reading of an engagement, and all that follows from it. It writes nothing and needs no secret."""

from __future__ import annotations

import errno
import threading
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from gateway.core.check.judge import Judge
from gateway.core.check.resume_plan import Plan, make_plan
from gateway.core.check.verdict import Next, Verdict, VerdictStatus
from gateway.core.gate import changing
from gateway.core.gate.state import Filed, GateState
from gateway.core.gate.state_builder import Gates
from gateway.core.manifest import COUNCIL, Layout, Manifest, read_manifest
from gateway.core.request.key import file_key, unit_of
from gateway.core.settings import Settings
from gateway.errors import HitlError, NotFound, Problem
from gateway.store.bounded_cache import BoundedCache
from gateway.store.engagement.folder import CALLS, OWN, Folder, UnknownEngagement
from gateway.store.engagement.records import Records
from gateway.store.state import changing_marks
from gateway.store.state.signing_keys import trusted_keys
from gateway.text import humanize, listing, suggestion
from gateway.yamldoc import MAX_BYTES, Document, parse_file

_Reading = tuple[Document | None, Manifest | None, Problem | None]


def _understand(data: bytes, name: str, layout: Layout) -> _Reading:
    doc = None
    try:
        doc = parse_file(data, name)
        return doc, read_manifest(doc, layout), None
    except HitlError as error:
        return doc, None, error.problem


_SMALL_BYTES = 2**15
# A manifest is read several times around one answer. A parsed one takes about twenty times its size.
_small, _large = BoundedCache[_Reading](2**18), BoundedCache[_Reading](0)
_one_huge_at_a_time = threading.Lock()


def _understood(data: bytes, name: str, layout: Layout) -> _Reading:
    recent = _small if len(data) < _SMALL_BYTES else _large
    with _one_huge_at_a_time if len(data) > 2**22 else nullcontext():
        return recent.get(data, (name, layout)) or recent.add(data, (name, layout), _understand(data, name, layout))


def read_ahead(settings: Settings, slug: str) -> None:
    """Parse a small manifest while it settles. A reading that finds the same bytes is spared that."""
    with suppress(OSError, HitlError):
        folder = Folder(settings, slug)
        for name in folder.manifest_names[:1]:
            if 0 < len(data := folder.read(name, _SMALL_BYTES)) < _SMALL_BYTES:
                _understood(data, name, settings.layout)


class Snapshot:
    """Raises `NotFound` for a folder that is no engagement, and `OSError` for one that cannot be listed."""

    scope = ""
    """The call's name, in the reading of a call."""
    only_calls = False
    """It has no gates and lacks no manifest. To an orchestrator of gates, it is no engagement yet."""
    focus = ""
    """The gate or call that it was read for."""
    _focused: GateState | None = None

    def __init__(
        self,
        settings: Settings,
        slug: str,
        *,
        focus: str = "",
        may_be_new: bool = False,
        cached_hashes: bool = False,
        now: datetime | None = None,
    ) -> None:
        """`cached_hashes` is for showing, and never for a reading that can say "proceed".

        If the record of the gate `focus` verifies, those of the others are read only when something asks for them.
        """
        self.folder = Folder(settings, slug, cached_hashes=cached_hashes)
        self.settings, self.slug = settings, self.folder.slug
        names = self.folder.manifest_names
        self.manifest_name = names[0] if names else settings.layout.new_file
        if not (names or may_be_new or self._near_miss()) and self.folder.note(CALLS):
            self.only_calls = not any(name.endswith(".yaml") or name == "taken" for name in self.folder.names(OWN))
        if not names and not may_be_new and not (self._near_miss() or self.folder.note(OWN)):
            raise UnknownEngagement(settings, slug)
        self.doc, self.manifest, problem = self._read_manifest()
        self.unreadable = self.placed(problem) if problem and not self.only_calls else None
        self.records = Records(self.folder, settings.state_dir, trusted_keys(settings))
        self.focus, self._named, self._now = focus, slug, now or datetime.now(UTC)
        # A top-level halt belongs to whichever gate's record explains it.
        if focus and not (self.only_calls or (self.manifest and self.manifest.run_halted)):
            own = self.records.load(only=(key := file_key(focus)))
            if key in own and (record := own[key].record) and record.gate == focus:
                self._focused = self._gates_from(own).state(focus)
        if self._focused is None:
            self.filed = self._load()

    def _load(self) -> dict[str, Filed]:
        return {} if self.only_calls else self.records.load()

    @cached_property
    def filed(self) -> dict[str, Filed]:
        """By `file_key`. A reading does not change its mind about the record that it has read already."""
        return self._load() | ({file_key(self.focus): self._focused.filed} if self._focused else {})

    @property
    def filed_so_far(self) -> list[Filed]:
        """Empty while only the sound record of `focus` has been read."""
        return [*self.filed.values()] if "filed" in self.__dict__ else []

    @cached_property
    def _gates(self) -> Gates:
        return self._gates_from(self.filed)

    def _gates_from(self, filed: dict[str, Filed]) -> Gates:
        return Gates(self.slug, self.manifest, filed, self.folder, self.settings, named=self._named, now=self._now)

    @property
    def unit(self) -> str:
        return unit_of(self.slug, self.scope)

    @property
    def is_there(self) -> bool:
        """False for a folder that is most likely being removed."""
        return bool(self.folder.manifest_names)

    def _near_miss(self) -> str | None:
        return next(
            (n for n in self.folder.names(".") if n.casefold().startswith(("manifest.yaml", "manifest.yml"))), None
        )

    def _read_manifest(self) -> _Reading:
        names = self.folder.manifest_names
        if not names:
            cure = f"Rename {near} to it." if (near := self._near_miss()) else "Restore it."
            return None, None, Problem("The manifest is missing.", cure)
        if len(names) > 1:
            cure = "Move the others away, or narrow `layout.file` in the settings."
            return None, None, Problem(f"{listing(names)} could each be the manifest.", cure)
        try:
            data = self.folder.read(names[0], MAX_BYTES)
        except OSError as error:
            cause = "it is a symlink" if error.errno == errno.ELOOP else error.strerror
            return None, None, Problem(f"The manifest cannot be read: {cause}.", "Make it a readable, regular file.")
        return _understood(data, names[0], self.settings.layout)

    def placed(self, problem: Problem) -> Problem:
        """With its file named from the engagements folder down. A line with no file is the manifest's."""
        file = problem.file or (self.manifest_name if problem.line or not problem.gate else None)
        if file is None or file.startswith("/") or file == "hitl.yaml":
            return problem
        top = f"{self.settings.engagements.name}/{self.slug}"
        return replace(problem, file=f"{top}/{file}")

    def readable(self) -> Manifest:
        """The manifest, or `HitlError` with why there is none."""
        if self.only_calls:
            raise UnknownEngagement(self.settings, self.slug)
        if self.manifest is None:
            raise HitlError.of(self.unreadable or Problem("The manifest cannot be read."))
        return self.manifest

    @property
    def client(self) -> str:
        if self.manifest:
            return self.manifest.client or humanize(self.slug)
        return next((state.last.context.client for state in self.gates.values() if state.last), humanize(self.slug))

    @cached_property
    def gates(self) -> dict[str, GateState]:
        """The gates in play, in the manifest's order."""
        return self._gates.in_play()

    def state(self, gate: str) -> GateState:
        """Of any gate, also one that nothing mentions."""
        if self._focused and gate == self.focus:
            return self._focused
        if "gates" not in self.__dict__ and not (self.manifest and self.manifest.run_halted):
            # An answer should not wait for the artifacts of other gates to be hashed.
            state = self._gates.state(gate)
            if state.record:
                return state
        return self.gates.get(gate) or self._gates.state(gate)

    def known_state(self, gate: str) -> GateState:
        """Raises `NotFound` for a gate that neither the manifest nor a record knows."""
        known = {*self.gates, *(self.manifest.gates if self.manifest else ())}
        if gate in known:
            return self.state(gate)
        phase = self.manifest.phases.get(gate) if self.manifest else None
        cure = f"That phase's gate is `{phase.gate}`." if phase else suggestion(gate, sorted(known), "gates")
        if gate == COUNCIL:
            cure = "The council has not halted it."
        raise NotFound(f"`{self.slug}` has no gate `{gate}`.", cure)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """Empty while the manifest is unreadable."""
        if self.manifest is None:
            return {}
        judge = Judge(self.manifest, self.gates, self.folder, self._now)
        return {gate: self._judged(judge, state) for gate, state in self.gates.items()}

    def verdict(self, gate: str) -> Verdict:
        """Of this gate alone. Raises `HitlError` while the manifest is unreadable."""
        return self._judged(self._judge_alone, self.state(gate))

    @cached_property
    def _judge_alone(self) -> Judge:
        return Judge(self.readable(), self.gates, self.folder, self._now, alone=True)

    def _judged(self, judge: Judge, state: GateState) -> Verdict:
        verdict = judge.verdict(state)
        said = (*changing.notices(state, changing=self.is_changing(state)),)
        return replace(verdict, notices=(*said, *verdict.notices)) if said else verdict

    def is_changing(self, state: GateState) -> bool:
        """For showing: whether the gateway waits for this gate's request to come to rest."""
        return changing.has_no_round(state) and changing_marks.is_marked(self.settings.state_dir, self.slug, state.id)

    def status(self, state: GateState) -> VerdictStatus:
        """For showing. While the manifest is unreadable, the last round speaks for itself."""
        if verdict := self.verdicts.get(state.id):
            return verdict.status
        return VerdictStatus(state.last.status) if state.last else VerdictStatus.UNVERIFIED

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.manifest, self.gates, self.verdicts, self.folder) if self.manifest else Plan()

    @cached_property
    def problems(self) -> list[Problem]:
        if self.manifest is None:
            return [*filter(None, [self.unreadable])]
        of_gates = (problem for verdict in self.verdicts.values() for problem in verdict.problems)
        found = [*self.manifest.problems, *of_gates, *self.plan.problems]
        if self.gates and self.folder.note(OWN) and not self.folder.is_folder(OWN):
            found.append(Problem("No record can be kept here: it is a file or a symlink.", "Move it away.", OWN))
        return [*map(self.placed, found)]

    @cached_property
    def notices(self) -> list[Problem]:
        of_gates = (notice for verdict in self.verdicts.values() for notice in verdict.notices)
        return [*map(self.placed, (*(self.manifest.notices if self.manifest else ()), *of_gates, *self.plan.notices))]

    @property
    def next(self) -> Next:
        return Next.REPAIR if self.problems else max((v.next for v in self.verdicts.values()), default=Next.PROCEED)

    @property
    def halted_files(self) -> list[str]:
        return [artifact.path for state in self.gates.values() if state.halt for artifact in state.request.artifacts]

    def quiet_for(self) -> float:
        """Seconds since the manifest, or an artifact of a halted gate, was written."""
        return self.folder.quiet_for([self.manifest_name if self.folder.manifest_names else ".", *self.halted_files])
