"""Asking whether a tool may be called, and taking the approval."""

from __future__ import annotations

import os
from dataclasses import replace

from gateway.core.calls.asking import Asking
from gateway.core.calls.commands import is_same_command
from gateway.core.check.judge_call import MISMATCH, exit_code
from gateway.core.check.verdict import Next, Verdict, VerdictStatus, word_for
from gateway.core.request.call import Call
from gateway.core.request.secrets import call_holds_secret
from gateway.core.settings import Settings
from gateway.presentation.results import Gate, Permit
from gateway.services.orchestrator.describing import described, unknown
from gateway.services.reading.call import CallSnapshot
from gateway.store.engagement.calls import JOURNAL
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.names import require_slug
from gateway.store.files import lock_folder, make_dirs
from gateway.store.watched import require_watched


def permit(
    settings: Settings, slug: str, asking: Asking, *, take: bool = True, taker: str = "", ask: bool = True
) -> Permit:
    """Ask about a call on the first use of its id, and say how it stands. Of those who `take` its approval, one gets 0.

    One who names itself as `taker` gets 0 again on a repeat, so that an answer lost on its way loses nothing.
    Without `ask`, an id that was never used raises `NotFound`.
    """
    require_slug(slug)
    require_watched(settings, has_record=os.path.lexists(settings.engagements / slug / JOURNAL))
    # The state folder may remember a call whose engagement has lost its folder.
    if ask or os.path.isdir(settings.state_dir / "records" / slug):
        make_dirs(settings.engagements / slug)
    with lock_folder(Folder(settings, slug).path):
        snapshot = CallSnapshot(settings, slug, asking.call.key)
        if ask and not (snapshot.asking or snapshot.unreadable):
            return _first_use(snapshot, slug, asking)
        recorded = snapshot.require_readable().request.call
        if recorded != asking.call:
            return _other_call(snapshot, recorded, asking.call)
        _have_it_looked_at(snapshot)
        if take and snapshot.verdict().alone is Next.PROCEED:
            return _take(snapshot, slug, taker)
        return permit_of(snapshot)


def _first_use(snapshot: CallSnapshot, slug: str, asking: Asking) -> Permit:
    settings, key = snapshot.settings, snapshot.key
    if call_holds_secret(asking.call):
        # It is answered as a blocked call, without a byte of it being written.
        return permit_of(CallSnapshot(settings, slug, key, unwritten=asking))
    snapshot.records.ask(asking)
    return replace(permit_of(CallSnapshot(settings, slug, key)), changed=True)


def _have_it_looked_at(snapshot: CallSnapshot) -> None:
    """Mark a call as open again if it still needs the gateway, in case that mark was lost."""
    state = snapshot.call
    is_unfinished = exit_code(snapshot.verdict(), taken=state.has_run) in (Next.WAIT, Next.REPAIR)
    if is_unfinished or (state.on_disk.problem and state.on_disk.remembered):
        snapshot.records.set_open(True)


def _take(snapshot: CallSnapshot, slug: str, taker: str) -> Permit:
    """Use an approval up. Only the caller who makes the mark hears `proceed`, then or on a repeat."""
    state, records, as_it_stands = snapshot.call, snapshot.records, permit_of(snapshot)
    assert state.last
    if state.has_run:
        was_mine = taker and records.taken_by(state.on_disk, state.last.number, taker)
        return _with_exit_code(as_it_stands, Next.PROCEED) if was_mine else as_it_stands
    if records.take(state.on_disk, state.last.number, taker):
        return replace(as_it_stands, taken=True, halted=False)
    return permit_of(CallSnapshot(snapshot.settings, slug, snapshot.key))


def permit_of(snapshot: CallSnapshot) -> Permit:
    """Say how a call stands, and change nothing. Raises `NotFound` for an id that was never used."""
    state, verdict = snapshot.require_readable(), snapshot.verdict()
    assert state.request.call
    about = _permit(snapshot, state.request.call, described(state, verdict), exit_code(verdict, taken=state.has_run))
    return replace(about, problems=tuple(map(str, snapshot.problems)), notices=tuple(map(str, snapshot.notices)))


def _permit(snapshot: CallSnapshot, call: Call, about: Gate, code: int) -> Permit:
    return Permit(
        **vars(replace(about, taken=snapshot.call.has_run, blocks=code != Next.PROCEED)),
        engagement=snapshot.slug,
        id=call.id,
        tool=call.tool,
        next=word_for(code),
        exit_code=int(code),
        changed=False,
        problems=(),
        notices=(),
    )


def _with_exit_code(result: Permit, code: int) -> Permit:
    return replace(result, exit_code=int(code), next=word_for(code), blocks=code != Next.PROCEED)


def _other_call(snapshot: CallSnapshot, recorded: Call | None, call: Call) -> Permit:
    """Answer a call that differs from the one on record. A command that ran has run, whatever became of its files."""
    if recorded and is_same_command(recorded, call):
        return (
            permit_of(snapshot) if snapshot.call.has_run else _mismatch(snapshot, call, "other contents in its files")
        )
    return _mismatch(snapshot, call, "other arguments" if recorded and recorded.tool == call.tool else "another tool")


def _mismatch(snapshot: CallSnapshot, call: Call, what: str) -> Permit:
    """Refuse the call. Nothing in the result comes from the other call, whose answer is not this one's."""
    about = unknown(snapshot.call, Verdict(VerdictStatus.REJECTED))
    refused = _permit(snapshot, call, replace(about, title=call.heading, status=MISMATCH, attempts=0), Next.STOP)
    problem = f"This id was first used with {what}, and nothing was changed. Ask about this call under a new id."
    return replace(refused, problems=(problem,), taken=False)
