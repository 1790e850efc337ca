"""Working out each gate's state from the manifest, the records, the files and the settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from gateway.core import limits
from gateway.core.gate.hidden_content import (
    Findings,
    asks_a_client,
    blocked_by_policy,
    hidden_from_clients,
)
from gateway.core.gate.max_age import for_call
from gateway.core.gate.misbeliefs import notices_for
from gateway.core.gate.passkey_counting import Verifier
from gateway.core.gate.shut_out import id_was_reused, policy_of_open, why_short, why_too_few_operators
from gateway.core.gate.state import Filed, GateState
from gateway.core.manifest import COUNCIL, Details, Gate, Manifest
from gateway.core.manifest.left_out import nothing_to_show, with_halt_reason
from gateway.core.policy import can_be_met
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import ArtifactRef, Files, gather, secrets_among
from gateway.core.request.key import file_id, file_key, is_call
from gateway.core.request.litter import recorded_litter
from gateway.core.request.model import Artifact, Request
from gateway.core.request.secrets import call_holds_secret, holds_secret
from gateway.core.settings import Settings
from gateway.core.settings.model import is_always_internal
from gateway.core.times import parse_duration
from gateway.errors import Problem
from gateway.text import listing


class Gates:
    """Builds the state of any gate of one engagement."""

    def __init__(
        self,
        slug: str,
        manifest: Manifest | None,
        filed: Mapping[str, Filed],
        files: Files,
        settings: Settings,
        *,
        named: str,
        now: datetime,
    ) -> None:
        """`filed` is by `file_key`. `named` is the caller's name for the engagement, which may be a link to it."""
        self.named, self.now = named, now
        self.slug, self.manifest, self.filed, self.files, self.settings = slug, manifest, filed, files, settings
        self._states: dict[str, GateState] = {}

    def in_play(self) -> dict[str, GateState]:
        """The gates that are halted, have or should have a record, or are said to be passed."""
        manifest = self.manifest
        described = manifest.gates if manifest else {}
        ids = dict.fromkeys(gate.id for gate in described.values() if _in_play(gate))
        by_key = {file_key(gate): gate for gate in described} if self.filed else {}
        for key, filed in self.filed.items():
            if known := filed.record or filed.remembered:
                ids[known.gate] = None
            elif filed.problem:
                ids[by_key.get(key, filed.name)] = None
        order = {gate: index for index, gate in enumerate(described)}
        states = {gate: self.state(gate) for gate in sorted(ids, key=lambda gate: order.get(gate, len(order)))}
        if manifest and manifest.run_halted:
            self._spread_run_halt(manifest, states)
        sharing: dict[str, list[str]] = {}
        for gate in states:
            sharing.setdefault(file_key(gate), []).append(gate)
        for gates in sharing.values():
            for gate in gates if len(gates) > 1 else ():
                if not states[gate].record:
                    message = f"The gates {listing(f'`{one}`' for one in gates[:3])} would share one record file."
                    problem = Problem(message, f"Rename `{gate}`.", line=states[gate].gate.line)
                    states[gate] = replace(states[gate], clash=problem)
        return states

    def _spread_run_halt(self, manifest: Manifest, states: dict[str, GateState]) -> None:
        explained = False
        for gate, state in states.items():
            if state.live and state.live.context.was_during(manifest.current_phase):
                states[gate] = replace(state, halt="direct" if state.halt == "direct" else "run")
                explained = True
            elif state.halt and not state.current:
                explained = True
        if not explained:
            state = states.get(manifest.current_gate) or self.state(manifest.current_gate)
            states[state.id] = state if state.halt else replace(state, halt="run" if state.live else "run_alone")

    def state(self, gate_id: str) -> GateState:
        if gate_id not in self._states:
            self._states[gate_id] = self._work_out(gate_id)
        return self._states[gate_id]

    def _work_out(self, gate_id: str) -> GateState:
        gate = self.manifest.gate(gate_id) if self.manifest else Gate(id=gate_id)
        filed = self.filed.get(file_key(gate_id)) or Filed(name=file_id(gate_id))
        if (owner := filed.record or filed.remembered) and owner.gate != gate_id:
            filed = Filed(name=filed.name)
        last = filed.record.last if filed.record else None
        # An unreadable manifest or a mistyped status says nothing, and lifting a council halt takes its wording away.
        unsure = self.manifest is None or self._might_halt(gate, filed)
        as_asked = last and (unsure or (gate_id == COUNCIL and not gate.halts))
        details = _details_of(last.request) if last and as_asked else gate.details
        artifacts, problems = gather(details.artifacts, self.files)
        request = Request(
            engagement=self.slug,
            gate=gate_id,
            title=details.title,
            summary=details.summary,
            reason=details.reason,
            attempt=details.attempt,
            requested_at=details.requested_at,
            fields=details.fields,
            artifacts=artifacts,
            exclude=details.exclude,
            requested_by=details.requested_by,
            expire_after=details.expire_after if parse_duration(details.expire_after) else "",
            call=details.call,
            refs=details.refs,
        )
        request = _as_recorded(request, last.request) if last else request
        internal = self._is_internal(gate, last)
        policy = self.settings.policy_for(
            self.slug, gate_id, request.requested_by, tool=request.tool, internal=internal
        )
        fresh_policy = for_call(policy, None) if request.call else policy
        state = GateState(
            gate=gate,
            filed=filed,
            request=request,
            policy=fresh_policy,
            fresh_policy=fresh_policy,
            operators=self.settings.operator_ids,
            outgrown=self._is_outgrown(gate, last),
            max_age=policy.max_age,
            clash=_unusable_id(gate),
            show_context=self.settings.shows_context(request),
            passkeys=self._passkeys(gate_id, request.tool),
        )
        asked = state.live if gate.halts else last
        if (fuller := with_halt_reason(request, gate, asked.digest if asked else None)) is not request:
            state = replace(state, request=fuller)
        state = self._with_run_reason(state)
        live = state.live
        if gate.halts or (unsure and live):
            state = replace(state, halt="direct")
        elif live and live.reopened and live.status is RoundStatus.PENDING:
            state = replace(state, halt="reopened")
        if live and live.digest == state.request.digest and not state.outgrown:
            # `requested_by` is no part of the digest, so a later edit of it must not change who may answer.
            policy = policy_of_open(live, self.settings, self.slug)
            policy = for_call(policy, live) if request.call else policy
            state = replace(state, policy=policy, id_reused=id_was_reused(live, self.settings, self.now))
        unshown = nothing_to_show(gate, state.request, last.digest if last else None, self.files.expand)
        # What people have been shown already is not held back again.
        shown = last if last and last.digest == state.request.digest and (live or not gate.halts) else None
        if shown is None:
            state, secrets = self._without_secrets(state, details)
            problems += secrets
        if shown is None or self._now_asks_a_client(state, shown):
            hidden = self._hidden_content(state, details)
            state = replace(state, unchecked=tuple(hidden.unchecked))
            problems += (replace(problem, line=gate.line) for problem in hidden.problems)
        blocked = (
            *details.problems,
            *problems,
            *unshown,
            *_bad_deadline(state),
            *(self._unmet_policy(state) or self._too_few_passkeys(state)),
        )
        notices = tuple(notices_for(state, self.settings))
        return replace(state, blocked=blocked, notices=notices) if blocked or notices else state

    def _might_halt(self, gate: Gate, filed: Filed) -> bool:
        """Whether a status that is not understood may be the halt of this gate's open round."""
        last = filed.record.last if filed.record else None
        if self.manifest is None or gate.halts or last is None or last.ended or last.number in filed.taken:
            return False
        run = self.manifest.run if last.context.was_during(self.manifest.current_phase) else None
        return any(place.doubts for place in filter(None, (*gate.places, run)))

    def _is_internal(self, gate: Gate, last: Round | None) -> bool:
        """Whether a new round would be about a tool call, a council halt, or a top-level halt alone."""
        if is_always_internal(gate.id):
            return True
        run_halted = self.manifest is not None and self.manifest.run_halted
        return not gate.asks and (run_halted or (last is not None and last.policy.internal))

    def _is_outgrown(self, gate: Gate, last: Round | None) -> bool:
        if not (gate.asks and last and last.policy.internal) or is_always_internal(gate.id):
            return False
        return self.settings.diverts(self.settings.rule_for(self.slug, gate.id), gate.id)

    def _without_secrets(self, state: GateState, details: Details) -> tuple[GateState, list[Problem]]:
        """A secret file loses its hash, like one that cannot be read, so that nothing ever stores it."""
        request = state.request
        secrets = secrets_among(request.artifacts, details.artifacts, self.files)
        if secrets:
            kept = tuple(Artifact(one.path, "", 0) if one.path in secrets else one for one in request.artifacts)
            state = replace(state, request=replace(request, artifacts=kept))
        problems = [*secrets.values()]
        if request.call and call_holds_secret(request.call):
            cure = "Pass the name of the credential, and let the tool look it up."
            problems.append(Problem("Its id or one of its arguments looks like a secret.", cure))
        if holds_secret(f"{request.title} {request.summary} {request.reason}".encode(errors="replace")):
            problems.append(
                Problem("Its wording holds what looks like a secret.", "Take that out.", line=state.gate.line)
            )
        return state, problems

    def _now_asks_a_client(self, state: GateState, shown: Round) -> bool:
        """Whether a request that only operators were given would go further, as after an edit of the settings."""
        if shown.status is not RoundStatus.PENDING and not state.outgrown:
            return False
        was_the_firms = self.settings.operator_ids.issuperset(shown.first_policy.people)
        return was_the_firms and asks_a_client(state.policy, self.settings, self.now)

    def _hidden_content(self, state: GateState, details: Details) -> Findings:
        rule, artifacts = self.settings.rule_of(state.request), state.request.artifacts
        if rule and rule.block_flags is not None:
            return blocked_by_policy(artifacts, rule.block_flags, self.files)
        if asks_a_client(state.policy, self.settings, self.now):
            return hidden_from_clients(artifacts, details.reveal, self.files)
        return Findings()

    def _passkeys(self, gate_id: str, tool: str) -> Verifier | None:
        """The caller's name comes first, or a symlink could lead it to a looser policy."""
        found = (Verifier.of(self.settings, name, gate_id, self.now, tool) for name in (self.named, self.slug))
        return next(filter(None, found), None)

    def _with_run_reason(self, state: GateState) -> GateState:
        """A top-level halt gives its reason where it alone asks. An open round stays as it was asked."""
        manifest, request = self.manifest, state.request
        if not (manifest and manifest.run_reason and state.id == manifest.current_gate):
            return state
        fuller = replace(request, reason=f"{request.reason}\n\n{manifest.run_reason}".strip())
        asked = state.live.digest if state.live and not state.outgrown else None
        alone = not state.gate.halts and asked != request.digest
        return replace(state, request=fuller) if alone or asked == fuller.digest else state

    def _too_few_passkeys(self, state: GateState) -> list[Problem]:
        live = state.live
        decided = live and live.digest == state.request.digest and live.status is not RoundStatus.PENDING
        problem = state.passkeys.shortage(state.policy) if state.passkeys and not decided else None
        return [problem] if problem else []

    def _unmet_policy(self, state: GateState) -> list[Problem]:
        live, formless = state.live, bool(state.request.fields) and state.policy.by_reply_only
        round_ = None
        if live and live.digest == state.request.digest and not state.outgrown:
            round_ = replace(live, policy=state.policy)
            gone = {
                name for one in round_.stages for name in one.approvers if not self.settings.admits(name, self.slug)
            }
            if live.status is not RoundStatus.PENDING or (round_.tally.can_finish(gone) and not formless):
                return []
        elif can_be_met(state.policy.stages) and not formless:
            return []
        rule = self.settings.rule_of(state.request)
        message, cure = "Nobody may approve it.", "Add a policy with `approvers`, or mark a person `operator: true`."
        if formless:
            message, cure = "It has fields, which no reply can fill in.", "Add `web` to its policy's `decide_via`."
        elif rule and state.policy.internal and self.settings.diverts(rule, state.id):
            message, cure = why_too_few_operators(rule, state.request)
        elif short := why_short(rule, round_, self.settings, self.slug):
            message, cure = short
        elif state.policy.barred:
            message = f"Its policy cannot be met without {listing(state.policy.barred)}, who requested it."
            cure = "Add an approver, or set `allow_self_approval: true` in its policy."
        elif any(stage.approvers for stage in state.policy.stages):
            message = "Too few of its approvers are left."
            cure = "Ask a person to reassign it, or to add approvers to its policy."
        file = str(self.settings.file or "hitl.yaml")
        return [Problem(message, cure, file=file, line=rule.line if rule else None)]


def _as_recorded(request: Request, recorded: Request) -> Request:
    """Release 0.1.0 listed more files and read fewer constraints. Its round matches if nothing else differs."""
    if request == recorded:
        return recorded  # It knows its digest.
    litter = recorded_litter(recorded.artifacts, request.artifacts)
    fields = recorded.fields if recorded.fields == request.fields_as_first_read else request.fields
    if not litter and fields == request.fields:
        return request
    as_then = replace(request, artifacts=(*request.artifacts, *litter), fields=fields)
    # A halt's reason is settled afterwards.
    return as_then if replace(as_then, reason=recorded.reason).digest == recorded.digest else request


def _bad_deadline(state: GateState) -> list[Problem]:
    """What is on record already stays as it was asked."""
    said, last = state.gate.details.expire_after, state.last
    if not said or state.request.expire_after or (last and last.digest == state.request.digest):
        return []
    return [Problem(f"Its `expire_after` is `{said}`.", "Write a duration such as 15m or 2h.", line=state.gate.line)]


def _in_play(gate: Gate) -> bool:
    return gate.passed_unasked or any(place.halted or place.claims_approval for place in gate.places)


def _details_of(request: Request) -> Details:
    return Details(
        title=request.title,
        summary=request.summary,
        reason=request.reason,
        attempt=request.attempt,
        requested_at=request.requested_at,
        requested_by=request.requested_by,
        refs=request.refs,
        fields=request.fields,
        exclude=request.exclude,
        artifacts=tuple(ArtifactRef(artifact.path) for artifact in request.artifacts),
    )


def _unusable_id(gate: Gate) -> Problem | None:
    if gate.details.call:
        return None
    name = gate.id if is_call(gate.id) else file_id(gate.id)
    if name and len(name.encode()) <= limits.GATE_ID_BYTES and not name.startswith((".hitl", "._")):
        return None
    cure = f"Use 1 to {limits.GATE_ID_BYTES} bytes that do not start with `.hitl` or `._`."
    return Problem("Its id cannot be a file name.", cure, line=gate.line)
