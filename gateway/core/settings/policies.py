"""The keys of a policy, and the rules that span several of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from gateway.core.policy import DIRECT_CHANNELS, Policy, Stage, can_be_met
from gateway.core.request.argument_tests import ArgumentTest, first_fault
from gateway.core.request.call import Call
from gateway.core.request.model import canonical, hash_of
from gateway.core.settings.brand import BRAND, Brand
from gateway.core.settings.call_rules import ARGUMENT_TESTS, STANDING, StandingOffer, require_paths
from gateway.core.settings.declaration import NO_DEFAULT, Kind, Setting, Values, keys_of, read_keys, schema_of, setting
from gateway.core.settings.entry import Entry, SettingsError
from gateway.core.settings.kinds import COUNT, FLAG, MEMBERS, NAMES, TEXT, built, choice, duration, list_of, section
from gateway.core.settings.people import Person
from gateway.documents.flags import FLAGS, Flag
from gateway.text import listing
from gateway.yamldoc import Map
from gateway.yamldoc.lookup import NO, YES

OUTCOMES = ("approved", "changes_requested", "rejected", "expired")
_BY_OUTCOME = {outcome: Setting(MEMBERS, "Who hears this outcome.") for outcome in OUTCOMES}
_BOTH = "It needs both `after` and `to`, as in `{after: 1d, to: [sam]}`."


def _tools(entry: Entry) -> tuple[str, ...]:
    if not (tools := NAMES.read(entry)):
        raise entry.error("`tool` names no tool.", "Name one, or write `'*'` for every call.")
    return tools


def _quorum(entry: Entry) -> int | Literal["all"] | None:
    return "all" if entry.text().casefold() == "all" else COUNT.read(entry)


def _notify(entry: Entry) -> dict[str, tuple[str, ...]] | None:
    if isinstance(entry.node, Map):
        return dict.fromkeys(OUTCOMES, ()) | read_keys(_BY_OUTCOME, entry)
    return dict.fromkeys(OUTCOMES, MEMBERS.read(entry) or ()) if entry.node else None


_PATTERNS = NAMES.then(lambda patterns, _: patterns or None)
_TOOLS = Kind(_tools, NAMES.schema)
_QUORUM = Kind(_quorum, {"anyOf": [COUNT.schema, {"const": "all"}]})
_NOTIFY = Kind(_notify, {"anyOf": [NAMES.schema, schema_of(_BY_OUTCOME)]})
_WAYS = list_of(choice(DIRECT_CHANNELS, or_channel=True).defined_as("wayToDecide"))
_PROOFS = list_of(choice(["passkey"]))
_FLAGS = list_of(choice(FLAGS)).then(lambda named, _: tuple(flag for flag in FLAGS if flag in named))


@dataclass(frozen=True, kw_only=True)
class Match:
    engagements: tuple[str, ...] = setting(_PATTERNS, ("*",), "A pattern or a list.", '"acme*"', key="engagement")
    gates: tuple[str, ...] = setting(_PATTERNS, ("*",), "A pattern or a list.", "go-live", key="gate")
    tools: tuple[str, ...] = setting(_TOOLS, (), "In the place of `gate`, for a policy of calls alone.", key="tool")
    args: tuple[ArgumentTest, ...] = setting(
        ARGUMENT_TESTS, (), "With `tool`: by dotted path, `min`, `max`, `is` or `like`."
    )


@dataclass(frozen=True, kw_only=True)
class Escalation:
    after: timedelta = setting(duration(), NO_DEFAULT, "How long a stage waits.", "1d", required=_BOTH)
    to: tuple[str, ...] = setting(MEMBERS, (), "Who may then answer too.", "[sample-kim]", required=_BOTH)


@dataclass(frozen=True, kw_only=True)
class Approval:
    """The keys that a policy and each of its stages share."""

    approvers: tuple[str, ...] = setting(MEMBERS, (), "People or groups.", "[leads]")
    quorum: int | Literal["all"] = setting(_QUORUM, 1, "How many must approve: a number, or all.")
    escalate: Escalation | None = setting(section(Escalation).defined_as("escalate"), None, "When nobody answers.")

    @property
    def needed(self) -> int:
        return len(self.approvers) if self.quorum == "all" else self.quorum


def _read_stage(values: Values, entry: Entry) -> Stage:
    name = values.pop("name", "")
    _check_quorum(stage := Approval(**values), entry)
    after, to = (stage.escalate.after, stage.escalate.to) if stage.escalate else (None, ())
    return Stage(stage.approvers, stage.needed, name, after, to)


STAGE_KEYS = {"name": Setting(TEXT, "What reviewers see the stage called."), **keys_of(Approval)}
_STAGES = list_of(built(STAGE_KEYS, _read_stage).defined_as("stage"))
_OF_REFUNDS = ("match: {tool: refund, args: {amount: {max: 50}}}", "approvers: [leads]")
_OF_DROPS = ('match: {tool: "drop_*"}',)
_SAMPLE_STAGES = "- {name: Lead, approvers: [leads], quorum: 1}\n- {name: Client, approvers: [sample-kim]}"


@dataclass(frozen=True, kw_only=True)
class Rule(Approval):
    """One item of `policies`. Only what `policy` takes from it is signed into records."""

    line: int
    match: Match = setting(section(Match), Match(), "Where it applies. Else everywhere.", apart=())
    stages: tuple[Stage, ...] = setting(_STAGES, (), "In order; one person counts once.", _SAMPLE_STAGES, apart=())
    decide_via: tuple[str, ...] = setting(_WAYS, (), "How people may answer. Else any way but cli.", "[web]")
    require: tuple[str, ...] = setting(_PROOFS, (), "Each approver's own device signs.", "passkey", apart=())
    max_age: timedelta | None = setting(duration(), None, "How long an approval counts.", "7d")
    allow_self_approval: bool = setting(FLAG, False, "Whether whoever is named in `requested_by` has a say.")
    remind_after: timedelta | None = setting(duration(), None, "The time before each reminder.", "4h")
    expire_after: timedelta | None = setting(duration(), None, "How long a round may stay undecided.", "7d")
    block_flags: tuple[Flag, ...] | None = setting(_FLAGS, None, "Hidden content that blocks.", "[notes, comments]")
    notify: Mapping[str, tuple[str, ...]] | None = setting(_NOTIFY, None, "Who hears each outcome.", "[sample-kim]")
    receipts: bool | None = setting(FLAG, None, "In the place of the top-level `receipts`.", "false")
    show_context: bool = setting(FLAG, False, "Whether reviewers see blockers, scores and later phases.")
    brand: Brand = setting(BRAND, Brand(), "It comes before the top-level `brand`.", "{name: Sample Labs}")
    editable: tuple[str, ...] = setting(
        NAMES, (), "The arguments of a call that an approver may change.", "[amount]", apart=_OF_REFUNDS
    )
    standing: StandingOffer | None = setting(
        STANDING, None, "An approver may also approve later calls.", apart=_OF_REFUNDS
    )
    refuse: str = setting(TEXT, "", "Why these calls are refused, unasked.", "Never from an agent.", apart=_OF_DROPS)

    @cached_property
    def policy(self) -> Policy:
        return Policy(
            stages=self.stages or (Stage(self.approvers, self.needed),),
            decide_via=self.decide_via,
            allow_self_approval=self.allow_self_approval,
            remind_after=self.remind_after,
            escalate_after=self.escalate.after if self.escalate else None,
            escalate_to=self.escalate.to if self.escalate else (),
            expire_after=self.expire_after,
            passkey=bool(self.require),
            max_age=self.max_age,
            editable=self.editable,
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of which calls it matches, who approves them and how. It does not depend on the file's layout."""
        match = {
            "engagements": [*self.engagements],
            "tools": [*self.tools],
            "args": [test.to_json() for test in self.match.args],
        }
        return hash_of(canonical({"match": match, "policy": self.policy.to_json(), "refuse": self.refuse}))

    def takes(self, call: Call) -> bool:
        """Say whether its tests on arguments send the call here. One that cannot be tested goes no further."""
        if not self.match.args:
            return True
        args = call.values
        return bool(first_fault(self.match.args, args)) or all(test.passes(args) for test in self.match.args)

    def fault_in(self, call: Call) -> str | None:
        """Name an argument that it tests, and that the call lacks or has with another type."""
        return first_fault(self.match.args, call.values) if self.match.args else None

    @property
    def engagements(self) -> tuple[str, ...]:
        return self.match.engagements

    @property
    def gates(self) -> tuple[str, ...]:
        return self.match.gates

    @property
    def tools(self) -> tuple[str, ...]:
        return self.match.tools

    def covers_engagement(self, engagement: str) -> bool:
        return _fits(engagement, self.engagements)

    def matches(self, engagement: str, gate: str, tool: str = "") -> bool:
        if self.tools:
            fits = bool(tool) and _fits(tool, self.tools)
        else:
            fits = "*" in self.gates if tool else _fits(gate, self.gates)
        return fits and self.covers_engagement(engagement)

    def names(self, gate: str) -> bool:
        """Of a request that it matches: whether it does so by `tool` or by this very gate, and not by a pattern."""
        return bool(self.tools) or gate.casefold() in map(str.casefold, self.gates)


def _fits(name: str, patterns: Sequence[str]) -> bool:
    # Case-blind, or an agent could pick a looser policy by how it spells the gate.
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)


def _read_rule(values: Values, entry: Entry) -> Rule:
    rule = Rule(line=entry.line, **values)
    if entry["stages"].node:
        _check_stages(rule, entry)
    _check_quorum(rule, entry)
    if rule.tools and entry["match"]["gate"].items():
        raise entry["match"]["tool"].error("A policy matches both `gate` and `tool`.", "Write one policy for each.")
    if rule.policy.passkey:
        _check_passkey(rule, entry)
    _check_call_keys(rule, entry)
    return rule


POLICY_KEYS = keys_of(Rule)
POLICIES = list_of(built(POLICY_KEYS, _read_rule).defined_as("policy"))


def _all_known(names: Sequence[str], entry: Entry) -> bool:
    """Whether these can be counted. A name that fits nobody may have been a group, of any size."""
    return all(name in entry.reading.names for name in names)


def _check_quorum(stage: Approval, entry: Entry) -> None:
    quorum = entry["quorum"]
    if quorum.node and not 0 < stage.needed <= len(stage.approvers) and _all_known(stage.approvers, entry):
        message = f"The quorum is {quorum.text()}, but the number of approvers is {len(stage.approvers)}."
        raise quorum.error(message, "Lower `quorum`, or add to `approvers`.")


def _check_stages(rule: Rule, entry: Entry) -> None:
    if entry["approvers"].node or entry["quorum"].node:
        cure = "Move `approvers` and `quorum` into a stage."
        raise entry["stages"].error("A policy has both `stages` and its own approvers.", cure)
    if not rule.stages or not can_be_met([stage for stage in rule.stages if _all_known(stage.approvers, entry)]):
        cure = "One person counts once in a round: add approvers, or lower a quorum."
        raise entry["stages"].error("These stages cannot all be met by different people.", cure)


def _check_call_keys(rule: Rule, entry: Entry) -> None:
    of_calls = (entry["match"]["args"], entry["editable"], entry["standing"], entry["refuse"])
    if not rule.tools and (stray := next((given for given in of_calls if given.node), None)):
        raise stray.error(f"`{stray.key}` is only for tool calls.", "Add `tool` to the policy's `match`.")
    require_paths(rule.editable, entry["editable"])
    given = entry.keyed(None)
    if "refuse" in given and (not rule.refuse or rule.refuse.casefold() in YES | NO):
        raise given["refuse"].error("`refuse` gives no reason.", "Write what the agent should be told, or take it out.")
    if "standing" in given and rule.standing is None:
        raise given["standing"].error("There is no `for` in `standing`.", "Add one, as in `for: 30d`.")
    if rule.refuse and (other := next((key for key in given if key not in ("match", "refuse")), None)):
        raise given[other].error(
            f"A policy has both `refuse` and `{other}`.", "Nobody is asked under it: take one out."
        )
    if rule.standing and rule.policy.passkey:
        cure = "Take out `standing`, or `require`."
        raise entry["standing"].error("No passkey signs the calls that a standing approval covers.", cure)


def _check_passkey(rule: Rule, entry: Entry) -> None:
    """Refuses what only the gateway would sign, which grants nothing under `require: passkey`."""
    for part in (entry, *entry["stages"].items()):
        if part["escalate"].node:
            cure = "Remove `escalate`, and add those people to `approvers`."
            raise part["escalate"].error("Escalation lets nobody approve under `require: passkey`.", cure)
    if not rule.policy.allows("web"):
        raise entry["decide_via"].error("A passkey signs only on the review page.", "Add `web` to `decide_via`.")


def refuse_delegates(rule: Rule, people: Mapping[str, Person]) -> None:
    """A delegate who is an approver of the same stage is asked in their own right."""
    for stage in rule.policy.stages if rule.policy.passkey else ():
        for person in (people[name] for name in stage.approvers if name in people):
            if person.away_until and person.delegate in people and person.delegate not in stage.approvers:
                message = f"`{person.delegate}` cannot stand in for `{person.id}` under `require: passkey`."
                cure = f"Add `{person.delegate}` to these `approvers`, or remove the `delegate` of `{person.id}`."
                raise SettingsError(message, cure, line=rule.line)


def require_reachable(rule: Rule, people: Mapping[str, Person]) -> None:
    policy = rule.policy
    able = {person.id for person in people.values() if any(map(policy.allows, person.addresses))}
    # A stage that names someone who has left blocks its gates instead.
    whole = (stage for stage in policy.stages if all(name in people for name in stage.approvers))
    stages = [replace(stage, approvers=tuple(able.intersection(stage.approvers))) for stage in whole]
    if policy.by_reply_only and not can_be_met(stages):
        message = f"Too few approvers have an address for {listing(policy.decide_via, 'or')}."
        raise SettingsError(message, "Give them one, or add `web` to `decide_via`.", line=rule.line)
