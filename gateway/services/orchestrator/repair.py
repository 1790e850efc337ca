"""Showing, and making, the safe fixes to a manifest."""

from __future__ import annotations

import difflib
from dataclasses import dataclass, replace

from gateway.core.check.verdict import Next, Word
from gateway.core.edits.repair import Fix, Repairer
from gateway.core.settings import Settings
from gateway.errors import Problem
from gateway.services.manifest_edits import save_edits, until_saved
from gateway.services.reading.engagement import EngagementSnapshot
from gateway.store.engagement.manifest_file import parse_manifest
from gateway.yamldoc import SpliceError, splice

_PASSES = 4


@dataclass(frozen=True, kw_only=True)
class Repairs:
    """The safe fixes, and how the engagement stands with them."""

    engagement: str
    applied: bool
    fixes: tuple[Fix, ...]
    diff: str
    left: tuple[Problem, ...]
    """What is left for a person."""
    notices: tuple[Problem, ...]
    next: Word

    @property
    def exit_code(self) -> int:
        return Next.REPAIR if self.left else Next.PROCEED


def repair(settings: Settings, slug: str, *, apply: bool = False) -> Repairs:
    """Work out the safe fixes, and make them if told to. Raises `HitlError` for an unreadable manifest."""
    return until_saved(settings, slug, _apply) if apply else _propose(EngagementSnapshot(settings, slug))


def _apply(snapshot: EngagementSnapshot) -> Repairs | None:
    repairs = _propose(snapshot)
    saved = save_edits(snapshot, [edit for fix in repairs.fixes for edit in fix.edits])
    return replace(repairs, applied=bool(repairs.fixes)) if saved else None


def _propose(snapshot: EngagementSnapshot) -> Repairs:
    snapshot.require_readable()
    assert snapshot.doc
    fixes: list[Fix] = []
    refused: dict[str, Problem] = {}
    after, data = snapshot, snapshot.doc.data
    # One fix can bring another to light.
    for _ in range(_PASSES):
        assert after.doc
        before = data
        mender = Repairer(
            after.doc, after.require_readable(), after.settings.layout, after.states, after.verdicts, after.plan
        )
        for fix in mender.fixes():
            try:
                data = splice(snapshot.doc, [edit for other in (*fixes, fix) for edit in other.edits])
                fixes.append(fix)
            except SpliceError as error:
                refused[fix.message] = snapshot.placed(error.problem)
        if data == before:
            break
        edited = parse_manifest(data, snapshot.source_name, snapshot.settings.layout)
        after = EngagementSnapshot(snapshot.settings, snapshot.slug, manifest_file=edited)
    return Repairs(
        engagement=snapshot.slug,
        applied=False,
        fixes=tuple(fixes),
        diff=_diff(f"{snapshot.slug}/{snapshot.source_name}", snapshot.doc.data, data),
        left=(*after.problems, *refused.values()),
        notices=tuple(after.notices),
        next=after.next.word,
    )


def _diff(name: str, old: bytes, new: bytes) -> str:
    before, after = ([line.decode(errors="replace") for line in data.splitlines()] for data in (old, new))
    return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, name, name, lineterm=""))
