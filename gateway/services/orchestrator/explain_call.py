"""Which policy would apply to a tool call, and why. It only reads."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from gateway.core.calls.asking import Asking
from gateway.core.gate.calls import call_state
from gateway.core.gate.on_disk import RecordOnDisk
from gateway.core.request.call import Call
from gateway.core.settings import Rule, Settings
from gateway.core.settings.authority import policy_in_words
from gateway.errors import NotFound
from gateway.services.reading.call import CallSnapshot
from gateway.services.standing import find_cover
from gateway.store.engagement.names import require_slug


@dataclass(frozen=True, kw_only=True)
class PolicyTried:
    line: int
    applies: bool
    why: str


@dataclass(frozen=True, kw_only=True)
class CallExplained:
    engagement: str
    tool: str
    args: str
    next: str
    """What the first `permit` would say."""
    why: str
    line: int | None
    """That of the policy which applies."""
    policies: tuple[PolicyTried, ...]
    """Those for this tool and engagement, up to that one."""
    covered_by: str | None


def explain_call(settings: Settings, slug: str, tool: str, args: str, now: datetime) -> CallExplained:
    require_slug(slug)
    call = Call.of("(a call that is only explained)", tool, args)
    asking, rule = Asking(call), settings.rule_for(slug, call.key.name, call=call)
    nothing = RecordOnDisk(name=call.key.file_id)
    state = call_state(slug, call.key, asking, nothing, settings, client=slug, granting=None, named=slug, now=now)
    covered_by = None
    if state.refusal:
        next_, why = "stop", f"Its policy refuses it: {state.refusal}"
    elif state.blocked:
        next_, why = "repair", state.blocked[0].message
    elif covered_by := _covered_by(settings, slug, asking, now):
        next_, why = (
            "proceed",
            f"The standing approval that was given with `{covered_by}` covers it, while a gateway runs.",
        )
    else:
        next_, why = "wait", f"It needs {policy_in_words(state.policy, settings)}."
    fitting = [other for other in settings.rules if other.matches(slug, "", tool)]
    tried = fitting[: fitting.index(rule) + 1] if rule else fitting
    return CallExplained(
        engagement=slug,
        tool=tool,
        args=call.args,
        next=next_,
        why=why,
        line=rule.line if rule else None,
        policies=tuple(
            PolicyTried(line=other.line, applies=other is rule, why=_why(other, call, other is rule)) for other in tried
        ),
        covered_by=covered_by,
    )


def _covered_by(settings: Settings, slug: str, asking: Asking, now: datetime) -> str | None:
    with suppress(NotFound, PermissionError):
        snapshot = CallSnapshot(settings, slug, asking.call.key, now=now, unwritten=asking)
        if found := find_cover(snapshot, snapshot.call.start()):
            return found[1].by_call
    return None


def _why(rule: Rule, call: Call, applies: bool) -> str:
    if fault := rule.fault_in(call):
        return fault
    if failed := next((test for test in rule.match.args if not test.passes(call.values)), None):
        return f"It is only for calls where {failed.in_words}."
    if not applies:
        return "It does not name the tool, and a later policy does."
    tests = "".join(f", and {test.in_words}" for test in rule.match.args)
    return f"It is for this tool{tests}." if rule.tools else "It is for every request."
