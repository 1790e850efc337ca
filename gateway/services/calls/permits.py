"""Asking whether a tool may be called, and taking the approval."""

from __future__ import annotations

import os
from typing import Any

from gateway.core.calls.asking import Asking
from gateway.core.calls.commands import is_same_command
from gateway.core.check.call_outcome import MISMATCH, exit_code
from gateway.core.check.verdict import Next, Verdict, VerdictStatus, word_for
from gateway.core.request.call import checked_id
from gateway.core.request.key import name_of
from gateway.core.request.secrets import call_holds_secret
from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.calls.snapshot import CallSnapshot
from gateway.services.orchestrator.check import Report, described, gate_json
from gateway.store.engagement.calls import JOURNAL
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.names import is_slug
from gateway.store.files import lock_folder, make_dirs
from gateway.store.watched import require_watched


def permit(
    settings: Settings, slug: str, asking: Asking, *, take: bool = True, taker: str = "", ask: bool = True
) -> Report:
    """The first use of an id asks. Of those who `take` its approval, one gets 0.

    One who names itself as `taker` gets 0 again on a repeat, so that an answer lost on its way loses nothing.
    Without `ask`, an id that was never used raises `NotFound`.
    """
    if not is_slug(slug):
        raise HitlError(f"`{slug}` cannot name an engagement.", "Use a folder name such as acme-corp.")
    require_watched(settings, has_record=os.path.lexists(settings.engagements / slug / JOURNAL))
    # The state folder may remember a call whose engagement has lost its folder.
    if ask or os.path.isdir(settings.state_dir / "records" / slug):
        make_dirs(settings.engagements / slug)
    name = asking.call.name
    with lock_folder(Folder(settings, slug).path):
        snapshot = CallSnapshot(settings, slug, name)
        if first := ask and not (snapshot.asking or snapshot.unreadable):
            if call_holds_secret(asking.call):
                # It is answered as a blocked call, without a byte of it being written.
                return report_of(CallSnapshot(settings, slug, name, unwritten=asking))
            snapshot.records.ask(asking)
            snapshot = CallSnapshot(settings, slug, name)
        state, records = snapshot.known_state(name), snapshot.records
        if state.request.call != asking.call:
            return _other_call(snapshot, asking)
        verdict = snapshot.verdict(name)
        code = exit_code(verdict, taken=snapshot.taken)
        if code in (Next.WAIT, Next.REPAIR) or (state.filed.problem and state.filed.remembered):
            records.set_open(True)
        if not (take and state.last and verdict.alone is Next.PROCEED):
            return _report(snapshot, verdict, code, changed=first)
        if snapshot.taken:
            mine = taker and records.taken_by(state.filed, state.last.number, taker)
            return _report(snapshot, verdict, Next.PROCEED if mine else code)
        if not records.take(state.filed, state.last.number, taker):
            return report_of(CallSnapshot(settings, slug, name))
        return _report(snapshot, verdict, code, taken=True, halted=False)


def standing(settings: Settings, slug: str, call_id: str) -> Report:
    """Changes nothing. Raises `NotFound` for an id that was never used."""
    return report_of(CallSnapshot(settings, slug, name_of(checked_id(call_id))))


def report_of(snapshot: CallSnapshot) -> Report:
    verdict = snapshot.verdict(snapshot.known_state(snapshot.scope).id)
    return _report(snapshot, verdict, exit_code(verdict, taken=snapshot.taken))


def _report(snapshot: CallSnapshot, verdict: Verdict, code: int, **facts: Any) -> Report:
    state = snapshot.state(snapshot.scope)
    data = {
        "engagement": snapshot.slug,
        "id": snapshot.asking.call.id if snapshot.asking else "",
        "tool": state.request.tool,
        "next": word_for(code),
        "exit_code": int(code),
        **gate_json(state, verdict),
        "blocks": code != Next.PROCEED,
        "taken": snapshot.taken,
        "changed": False,
        "problems": [str(snapshot.placed(problem)) for problem in verdict.problems],
        "notices": [str(snapshot.placed(notice)) for notice in verdict.notices],
    }
    return Report(int(code), data | facts)


def _other_call(snapshot: CallSnapshot, asking: Asking) -> Report:
    """Answer a call that differs from the one on record. A command that ran has run, whatever became of its files."""
    recorded = snapshot.state(snapshot.scope).request.call
    if recorded and is_same_command(recorded, asking.call):
        return report_of(snapshot) if snapshot.taken else _mismatch(snapshot, asking, "other contents in its files")
    same_tool = recorded and recorded.tool == asking.call.tool
    return _mismatch(snapshot, asking, "other arguments" if same_tool else "another tool")


def _mismatch(snapshot: CallSnapshot, asking: Asking, what: str) -> Report:
    """Nothing in it comes from the other call, whose answer is not this one's."""
    state, verdict = snapshot.state(snapshot.scope), Verdict(VerdictStatus.REJECTED)
    blank: dict[str, Any] = {"round": None, "digest": "", "waiting_on": [], "earlier_comments": [], "refs": {}}
    blank |= {"questions": [], "attachments": []}
    own = {"tool": asking.call.tool, "title": asking.call.heading, "status": MISMATCH, "halted": False, "attempts": 0}
    problems = [f"This id was first used with {what}, and nothing was changed. Ask about this call under a new id."]
    return _report(snapshot, verdict, Next.STOP, **described(state, verdict, None) | blank | own, problems=problems)
