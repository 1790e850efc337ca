"""The state of a tool call, whose source is the file that its caller wrote."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from gateway.core.calls.asking import Asking
from gateway.core.gate.approvers import passkey_verifier, why_nobody_can_approve
from gateway.core.gate.max_age import for_call
from gateway.core.gate.misbeliefs import notices_for
from gateway.core.gate.on_disk import RecordOnDisk
from gateway.core.gate.shut_out import id_was_reused, policy_of_open
from gateway.core.gate.state import RequestState
from gateway.core.record.events import RoundStatus, Start
from gateway.core.record.rounds import Round
from gateway.core.request.key import CallKey
from gateway.core.request.model import Context, Request
from gateway.core.request.secrets import call_holds_secret
from gateway.core.settings import Settings
from gateway.errors import Problem


@dataclass(frozen=True, kw_only=True)
class CallState(RequestState):
    """Once its caller has acted on the outcome, the id is spent, and no later event may undo that."""

    client: str

    @property
    def heading(self) -> str:
        return self.request.call.heading if self.request.call else "Tool call"

    @property
    def line(self) -> None:
        return None

    @property
    def is_readable(self) -> bool:
        return self.request.call is not None

    @property
    def has_run(self) -> bool:
        return self.on_disk.was_ever_taken

    @property
    def outcome_without_record(self) -> Round | None:
        """The settled round of a call whose own record is lost, damaged, or under the folder's former name."""
        copy = None if self.record else self.on_disk.renamed or self.on_disk.remembered
        return copy.last if copy and copy.last.is_settled else None

    @property
    def why_final(self) -> str | None:
        if self.has_run:
            return "It has been made already."
        round_ = self.last or self.outcome_without_record
        if round_ and round_.status in (RoundStatus.REJECTED, RoundStatus.CHANGES_REQUESTED):
            return "A refusal of a call is final, since another call may have taken its place."
        return None

    def start(self) -> Start:
        return Start(request=self.request, context=Context(client=self.client, heading=self.heading))


def call_state(
    slug: str,
    key: CallKey,
    asking: Asking | None,
    on_disk: RecordOnDisk,
    settings: Settings,
    *,
    client: str,
    named: str,
    now: datetime,
) -> CallState:
    """Work out a call's state. `named` is the caller's name for the engagement, which may be a link to it."""
    request = asking.request(slug) if asking else Request(engagement=slug, gate=key.name)
    policy = settings.policy_for(slug, key.name, request.requested_by, tool=request.tool)
    state = CallState(
        on_disk=on_disk,
        request=request,
        client=client,
        halt="direct" if asking and not on_disk.was_ever_taken else None,
        policy=for_call(policy, None),
        fresh_policy=for_call(policy, None),
        max_age=policy.max_age,
        operators=settings.operator_ids,
        passkeys=passkey_verifier(settings, request, named, now),
    )
    if live := state.live:
        open_policy = for_call(policy_of_open(live, settings, slug), live)
        state = replace(state, policy=open_policy, id_reused=id_was_reused(live, settings, now))
    blocked = (*_secrets(state), *why_nobody_can_approve(state, settings))
    return replace(state, blocked=blocked, notices=tuple(notices_for(state, settings)))


def _secrets(state: CallState) -> list[Problem]:
    """Look for a secret in a call that people have not been shown yet."""
    if state.last or not (state.request.call and call_holds_secret(state.request.call)):
        return []
    cure = "Pass the name of the credential, and let the tool look it up."
    return [Problem("Its id or one of its arguments looks like a secret.", cure)]
