"""A small orchestrator with no memory: each run learns from `check` what to do, does it, and exits."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gateway.core.check.own_request import Own
from gateway.core.check.verdict import Next
from gateway.core.edits.halts import Editor
from gateway.core.manifest import COUNCIL, State
from gateway.core.request.ask import Ask
from gateway.core.settings import Settings
from gateway.errors import Json
from gateway.presentation.results import to_json
from gateway.services.manifest_edits import save_edits, until_saved
from gateway.services.orchestrator.check import check
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume
from gateway.services.reading.engagement import EngagementSnapshot
from gateway.store.files import make_dirs, write_atomic
from gateway.text import listing
from gateway.yamldoc import Edit, Set

Report = Mapping[str, Any]
"""The JSON of `hitl check`, or one gate or phase of it."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one phase made."""

    files: Mapping[str, bytes]
    summary: str = ""
    """For the reviewer, if the phase has a gate."""
    remark: str = ""
    """For whoever watches the run."""
    blocker: str = ""
    """Set when the phase cannot go on, so that the council halts the run."""


@dataclass(frozen=True)
class Orchestrator:
    settings: Settings
    slug: str
    work: Callable[[str, Report], Work]
    """Does a phase, given its id and the latest check."""
    tell: Callable[[str], None] = lambda _: None

    def run(self) -> int:
        """Go as far as is safe. Returns the exit code of the last check."""
        tried: set[str] = set()
        while True:
            report = to_json(check(self.settings, self.slug))
            due = (gate for gate in report["gates"] if gate["status"] in ("approved", "changes_requested"))
            steps: dict[str, tuple[Callable[[Report, Report], None], Report]] = {
                **{f"take {gate['gate']}": (self._take, gate) for gate in due if not gate["taken"]},
                **{f"claim {phase['id']}": (self._claim, phase) for phase in _orphans(report)},
                **{f"do {phase['id']}": (self._do, phase) for phase in _runnable(report)},
            }
            # Nothing is tried twice in a run, so a step that changes nothing cannot loop.
            name = next((name for name in steps if name not in tried), None)
            if name is None or report["exit_code"] == Next.STOP:
                self._conclude(report, worked=bool(tried))
                return int(report["exit_code"])
            tried.add(name)
            step, subject = steps[name]
            step(subject, report)

    def _take(self, gate: Report, _: Report) -> None:
        # Naming the digest ties the result to the request that was just read.
        code = resume(self.settings, self.slug, gate["gate"], own=Own(digest=gate["digest"])).exit_code
        if code == Next.PROCEED:
            self.tell(f"{self._who(gate)} approved {gate['gate']}, so the run moves on.")
        elif code == Next.REVISE:
            self.tell(f"{self._who(gate)} asked for changes at {gate['gate']}.")

    def _claim(self, phase: Report, _: Report) -> None:
        self.tell(f"Found files of {phase['id']} that a crash left. They are not trusted, and will be made again.")
        self._edit(phase["id"], State.RUNNING)

    def _do(self, phase: Report, report: Report) -> None:
        work = self.work(phase["id"], report)
        for name, content in work.files.items():
            path = self.settings.engagements / self.slug / name
            make_dirs(path.parent)
            write_atomic(path, content)
        self.tell(f"Wrote {listing(name.rpartition('/')[2] for name in work.files)}. {work.remark}".strip())
        gates = {gate["gate"]: gate for gate in report["gates"]}
        if work.blocker:
            self.tell("The council halts the run until a person has looked. Exiting.")
            attempt = gates[COUNCIL]["attempts"] + 1 if COUNCIL in gates else 1
            halt: Json = {"reason": work.summary, "artifacts": [*work.files], "attempt": attempt}
            council = [Set(("meta_council", "active_halt"), halt), Set(("blockers",), [work.blocker])]
            self._edit(phase["id"], State.RUNNING, council)
            return
        unblock = [Set(("blockers",), [])] if report["blockers"] else []
        if phase["gate"] and gates.get(phase["gate"], {}).get("status") != "dismissed":
            self._edit(phase["id"], State.RUNNING, unblock)
            self.tell(f"Halting at the gate {phase['gate']}. Exiting.")
            request(self.settings, self.slug, Ask(gate=phase["gate"], phase=phase["id"], summary=work.summary or None))
        else:
            self._edit(phase["id"], State.COMPLETE, unblock)

    def _edit(self, phase: str, state: State, more: Sequence[Edit] = ()) -> None:
        def attempt(snapshot: EngagementSnapshot) -> bool | None:
            manifest = snapshot.require_readable()
            assert snapshot.doc
            edits = Editor(snapshot.doc, manifest, self.settings.layout).move(manifest.phases[phase].place, state)
            return save_edits(snapshot, [*edits, Set(("current_phase",), phase), *more]) or None

        until_saved(self.settings, self.slug, attempt)

    def _who(self, gate: Report) -> str:
        return listing(map(self.settings.name_of, gate["decided_by"])) or "An operator"

    def _conclude(self, report: Report, *, worked: bool) -> None:
        for gate in report["gates"]:
            if gate["status"] == "rejected":
                self.tell(f"{self._who(gate)} rejected {gate['gate']}, so the run stops here.")
        for problem in report["problems"]:
            self.tell(f"Cannot go on. {problem}")
        if worked and report["next"] == "proceed" and all(phase["state"] == "reusable" for phase in report["phases"]):
            self.tell("Every phase is complete. This engagement is finished.")


def _orphans(report: Report) -> list[Report]:
    return [phase for phase in report["phases"] if phase["state"] == "indeterminate" and phase["status"] == "pending"]


def _runnable(report: Report) -> list[Report]:
    # Nothing is safe to run until the council is content, but the phase that it halted has to answer it.
    sent_back = any(gate["gate"] == COUNCIL and gate["status"] == "changes_requested" for gate in report["gates"])
    ids = [report["current_phase"]] if sent_back else report["run_next"]
    return [phase for phase in report["phases"] if phase["id"] in ids]
