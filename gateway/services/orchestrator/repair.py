"""Showing, and making, the safe fixes to a manifest."""

from __future__ import annotations

import difflib
from dataclasses import asdict
from typing import Any

from gateway.core.check.verdict import Next
from gateway.core.edits.repair import Fix, Repairer
from gateway.core.manifest import Manifest, read_manifest
from gateway.core.settings import Settings
from gateway.errors import Problem
from gateway.services.manifest_edits import save_edits, until_saved
from gateway.services.orchestrator.check import Report
from gateway.services.snapshot import Snapshot
from gateway.yamldoc import Document, SpliceError, parse_file, splice

_PASSES = 4


class _Preview(Snapshot):
    """The engagement as it would be with other bytes for its manifest."""

    def __init__(self, snapshot: Snapshot, data: bytes) -> None:
        self._data = data
        super().__init__(snapshot.settings, snapshot.slug)

    def _read_manifest(self) -> tuple[Document, Manifest, None]:
        doc = parse_file(self._data, self.manifest_name)
        return doc, read_manifest(doc, self.settings.layout), None


def repair(settings: Settings, slug: str, *, apply: bool = False) -> Report:
    """The exit code is 13 if a problem is left for a person, else 0. Raises `HitlError` for an unreadable manifest."""
    if apply:
        return until_saved(settings, slug, _apply)
    return _propose(Snapshot(settings, slug))[1]


def _apply(snapshot: Snapshot) -> Report | None:
    fixes, report = _propose(snapshot)
    saved = save_edits(snapshot, [edit for fix in fixes for edit in fix.edits])
    return Report(report.exit_code, {**report.data, "applied": bool(fixes)}) if saved else None


def _propose(snapshot: Snapshot) -> tuple[list[Fix], Report]:
    snapshot.readable()
    assert snapshot.doc
    fixes: list[Fix] = []
    refused: dict[str, Problem] = {}
    after, data = snapshot, snapshot.doc.data
    # One fix can bring another to light.
    for _ in range(_PASSES):
        assert after.doc
        before = data
        mender = Repairer(after.doc, after.readable(), after.settings.layout, after.gates, after.verdicts, after.plan)
        for fix in mender.fixes():
            try:
                data = splice(snapshot.doc, [edit for one in (*fixes, fix) for edit in one.edits])
                fixes.append(fix)
            except SpliceError as error:
                refused[fix.message] = snapshot.placed(error.problem)
        if data == before:
            break
        after = _Preview(snapshot, data)
    left = [*after.problems, *refused.values()]
    report: dict[str, Any] = {
        "engagement": snapshot.slug,
        "applied": False,
        "fixes": [{"kind": fix.kind, "message": fix.message, "gate": fix.gate, "phase": fix.phase} for fix in fixes],
        "diff": _diff(f"{snapshot.slug}/{snapshot.manifest_name}", snapshot.doc.data, data),
        "left": [asdict(problem) for problem in left],
        "notices": [str(notice) for notice in after.notices],
        "next": after.next.word,
    }
    return fixes, Report(Next.REPAIR if left else Next.PROCEED, report)


def _diff(name: str, old: bytes, new: bytes) -> str:
    before, after = ([line.decode(errors="replace") for line in data.splitlines()] for data in (old, new))
    return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, name, name, lineterm=""))
