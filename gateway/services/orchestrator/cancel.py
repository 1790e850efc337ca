"""Withdrawing one's own request, at a gate or of a call. It needs no key: the gateway signs the mark that it leaves."""

from __future__ import annotations

from gateway.core import limits
from gateway.core.check.own_request import ANY, Own, overtaken
from gateway.core.check.verdict import ALREADY_TAKEN, Next, Verdict, word_for
from gateway.core.gate.state import Cancellation, GateState
from gateway.core.record.events import RoundStatus
from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.calls import permits
from gateway.services.calls.snapshot import CallSnapshot
from gateway.services.orchestrator import check
from gateway.services.orchestrator.check import Report
from gateway.services.reading import read
from gateway.store.engagement.folder import Folder
from gateway.store.files import lock_folder
from gateway.text import clean


def cancel(settings: Settings, slug: str, gate: str, *, reason: str = "", own: Own = ANY) -> Report:
    """The report is that of `check --gate` or of `permit` afterwards, with `changed`. `gate` may be a call's name."""
    if len(reason := clean(reason)) > limits.COMMENT_CHARS:
        raise HitlError("The reason is too long.", f"Give one of at most {limits.COMMENT_CHARS:,} characters.")
    with lock_folder(Folder(settings, slug).path):
        snapshot = read(settings, slug, gate)
        snapshot.readable()
        state = snapshot.known_state(gate)
        past = overtaken(state, own)
        target = None if past else _cancellable(state, snapshot.verdict(gate), reason)
        changed = target is not None and snapshot.records.cancel(state.filed, target)
        snapshot = read(settings, slug, gate)
    if isinstance(snapshot, CallSnapshot):
        report = permits.report_of(snapshot)
    else:
        report = check.report_of(snapshot, gate, own)
        if (said := report.data["gates"][0])["taken"] and said["status"] in ("approved", "stale"):
            report = Report(ALREADY_TAKEN, {**report.data, "next": word_for(ALREADY_TAKEN)})
    return Report(report.exit_code, {**report.data, "changed": changed})


def _cancellable(state: GateState, verdict: Verdict, reason: str) -> Cancellation | None:
    """None for a refusal, and for what was taken, withdrawn or never asked."""
    if verdict.alone in (Next.REVISE, Next.STOP) or state.clash or state.withdrawing:
        return None
    # A damaged record is about to be restored, and the mark has to be for the round that comes back.
    copy = state.filed.remembered if state.record is None else None
    if (round_ := copy.last if copy else state.in_view) is None:
        return Cancellation(state.filed.next_round, state.request.digest, reason) if state.halt else None
    unused = round_.status in (RoundStatus.PENDING, RoundStatus.APPROVED) and not round_.taken
    return Cancellation(round_.number, round_.digest, reason) if unused else None
