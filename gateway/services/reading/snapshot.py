"""What every reading offers, whether it is of an engagement's gates or of one call."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from gateway.core.check.verdict import Verdict, VerdictStatus
from gateway.core.gate.on_disk import RecordOnDisk
from gateway.core.gate.settling import has_no_round
from gateway.core.gate.state import RequestState
from gateway.core.manifest import Manifest
from gateway.core.request.key import CallKey, Scope
from gateway.core.settings import Settings
from gateway.errors import Problem
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.records import Records
from gateway.store.state import changing_marks


class Snapshot(ABC):
    """One reading of one scope. It never changes its mind about a file that it has read."""

    records: Records
    manifest: Manifest | None = None
    """None in the reading of a call, and while it cannot be read."""
    source_name: str
    """The file in which requests are made, from the engagement's folder."""

    def __init__(self, settings: Settings, folder: Folder, call: CallKey | None, now: datetime | None) -> None:
        self.settings, self.folder, self.slug = settings, folder, folder.slug
        self.scope, self.now = Scope(folder.slug, call), now or datetime.now(UTC)
        self.troubles: list[Problem] = []
        """What the gateway could not write. Only `reconcile` knows of any."""

    @property
    @abstractmethod
    def states(self) -> Mapping[str, RequestState]:
        """By name, the gates or the call that are in play."""

    @property
    @abstractmethod
    def on_disk(self) -> Mapping[str, RecordOnDisk]:
        """By `file_key`, every record of the scope that is or should be there."""

    @property
    @abstractmethod
    def client(self) -> str:
        """The engagement's name for people."""

    @property
    @abstractmethod
    def is_there(self) -> bool:
        """False for a folder that is most likely being removed."""

    @property
    @abstractmethod
    def problems(self) -> list[Problem]:
        """What has to be mended, each with its place."""

    @property
    @abstractmethod
    def notices(self) -> list[Problem]:
        """What is worth knowing and holds nothing up."""

    @abstractmethod
    def state(self, name: str) -> RequestState:
        """Return the state of any request of the scope, also of one that nothing mentions."""

    @abstractmethod
    def known_state(self, name: str) -> RequestState:
        """Return a request's state. Raises `NotFound` if neither its source nor a record knows it."""

    @abstractmethod
    def require_readable(self) -> object:
        """Raise `HitlError`, with the reason, if the source cannot be read."""

    @abstractmethod
    def verdict(self, name: str) -> Verdict:
        """Judge one request alone. Raises `HitlError` while its source cannot be read."""

    @abstractmethod
    def status(self, state: RequestState) -> VerdictStatus:
        """Return the status to show for a request, even while its source cannot be read."""

    @abstractmethod
    def quiet_for(self, state: RequestState | None = None) -> float:
        """Return the seconds since a file was written that makes this request, or any that is halted."""

    def is_changing(self, state: RequestState) -> bool:
        """Say, for showing, whether a gateway waits for this request to come to rest."""
        return has_no_round(state) and changing_marks.is_marked(self.settings.state_dir, self.slug, state.id)

    def placed(self, problem: Problem) -> Problem:
        """Name a problem's file from the engagements folder down. A line with no file is the source's."""
        file = problem.file or (self.source_name if problem.line or not problem.gate else None)
        if file is None or file.startswith("/") or file == "hitl.yaml":
            return problem
        return replace(problem, file=f"{self.settings.engagements.name}/{self.slug}/{file}")
