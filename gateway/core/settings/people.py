"""Reading `people`, `groups` and `policies`."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta, tzinfo

from gateway.core.policy import DIRECT_CHANNELS, Policy, Stage, can_be_met
from gateway.core.settings.brand import read_brand
from gateway.core.settings.model import CONSOLE, Person, Rule, Value
from gateway.core.settings.passkeys import read_passkeys, read_requirement, refuse_delegates
from gateway.core.settings.strict_map import Either, SettingsError, StrictMap
from gateway.documents.flags import FLAGS, Flag
from gateway.errors import Problem
from gateway.text import keyword, listing, suggestion
from gateway.yamldoc import Map
from gateway.yamldoc.lookup import NO

PERSON_KEYS = ("name", "operator", "timezone", "quiet_hours", "away_until", "delegate", "passkeys", "engagements")
STAGE_KEYS = ("name", "approvers", "quorum", "escalate")
POLICY_KEYS = (
    "match",
    "approvers",
    "quorum",
    "stages",
    "decide_via",
    "allow_self_approval",
    "remind_after",
    "escalate",
    "expire_after",
    "require",
    "max_age",
    "block_flags",
    "notify",
    "receipts",
    "show_context",
    "brand",
)
OUTCOMES = ("approved", "changes_requested", "rejected", "expired")


@dataclass(slots=True)
class Names:
    """Every name that a policy may use, with the people behind it, and the uses of names that fit nobody."""

    known: dict[str, tuple[str, ...]] = field(default_factory=dict)
    unknown: list[Problem] = field(default_factory=list)

    def note_unknown(self, key: str, value: Value, among: Collection[str]) -> None:
        cure = f"{suggestion(value.text, among, 'people')} If they have left, take the name out."
        self.unknown.append(Problem(f"`{key}` names `{value.text}`, who is not in `people`.", cure, line=value.line))

    def members(self, table: StrictMap, key: str) -> tuple[str, ...]:
        """A name that fits nobody stays, so that `quorum: all` does not shrink."""
        members: list[str] = []
        for value in table.values(key):
            if value.text not in self.known:
                self.note_unknown(key, value, self.known)
            members += self.known.get(value.text, [value.text])
        return tuple(dict.fromkeys(members))

    def may_hide_more(self, members: Collection[str]) -> bool:
        """A name that fits nobody may have been a group, of any size."""
        return any(name not in self.known for name in members)


def read_people(section: StrictMap, channels: Collection[str] | None, names: Names) -> dict[str, Person]:
    people = {}
    key_owners: dict[str | bytes, str] = {}
    for person_id, node in section.map.entries.items():
        known = None if channels is None else Either(PERSON_KEYS, channels)
        table = StrictMap(node, f"the person `{person_id}`", known, section.env)
        delegate = table.text("delegate")
        if delegate and (delegate not in section.map.entries or delegate == person_id):
            others = [other for other in section.map.entries if other != person_id]
            if delegate == person_id:
                message = f"The delegate `{delegate}` is not another of `people`."
                raise table.error("delegate", message, suggestion(delegate, others, "people"))
            names.note_unknown("delegate", table.value("delegate"), others)
        people[person_id] = Person(
            id=person_id,
            name=table.text("name") or person_id,
            operator=table.flag("operator"),
            addresses=_addresses(table, person_id),
            timezone=_timezone(table),
            quiet_hours=_quiet_hours(table),
            away_until=_away_until(table),
            delegate=delegate,
            passkeys=read_passkeys(table, person_id, key_owners),
            engagements=_engagements(table),
        )
    return people


def _addresses(table: StrictMap, person_id: str) -> dict[str, Value]:
    """An address whose variable is not set stays, without its text, for the commands that do not send."""
    given = {keyword(key): table.value(key) for key in table.map.entries if keyword(key) not in PERSON_KEYS}
    if (console := given.get(CONSOLE)) and console.written:
        # The console has no addresses, so any word but a no turns it on.
        given[CONSOLE] = Value("") if console.text.casefold() in NO else Value(person_id, console.line, person_id)
    return {channel: value for channel, value in given.items() if value.written}


def _engagements(table: StrictMap) -> tuple[str, ...]:
    """A list that was emptied means none. Only leaving the key out means all."""
    if "engagements" not in map(keyword, table.map.entries):
        return ("*",)
    for value in (values := table.values("engagements")):
        if "/" in value.text:
            cure = "Give a folder's name or a pattern, such as 'acme*'."
            raise SettingsError(f"`engagements` has the path `{value.text}`.", cure, line=value.line)
    return tuple(value.text for value in values if value.text)


def _timezone(table: StrictMap) -> tzinfo | None:
    if not (name := table.text("timezone")):
        return None
    import zoneinfo  # Most settings name no zone, and `hitl check` has to start fast.

    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        cure = suggestion(name, sorted(zoneinfo.available_timezones()), "zones")
        raise table.error("timezone", f"`{name}` is not a time zone, such as Europe/Lisbon.", cure) from None


def _quiet_hours(table: StrictMap) -> tuple[time, time] | None:
    if not (text := table.text("quiet_hours")):
        return None
    clock = r"([01]?[0-9]|2[0-4]):([0-5][0-9])"
    if match := re.fullmatch(rf"{clock}\s*(?:-|–|to)\s*{clock}", text):
        start, end = time(int(match[1]) % 24, int(match[2])), time(int(match[3]) % 24, int(match[4]))
        if start != end:
            return start, end
    raise table.error("quiet_hours", f"`quiet_hours` is `{text}`.", "Write two different times, such as 21:00-08:00.")


def _away_until(table: StrictMap) -> date | None:
    if not (text := table.text("away_until")):
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise table.error("away_until", f"`away_until` is `{text}`.", "Write the day back as YYYY-MM-DD.") from None


def read_groups(section: StrictMap, people: Collection[str], names: Names) -> None:
    names.known |= {person: (person,) for person in people}
    for name in section.map.entries:
        if name in people:
            raise section.error(name, f"`{name}` is both a group and a person.", "Rename the group.")
        for value in section.values(name):
            if value.text in section.map.entries and value.text not in people:
                raise SettingsError(f"`{name}` names the group `{value.text}`.", "List its people.", line=value.line)
    names.known |= {name: names.members(section, name) for name in section.map.entries}


def _stage(table: StrictMap, names: Names) -> Stage:
    approvers = names.members(table, "approvers")
    quorum = len(approvers) if table.text("quorum").casefold() == "all" else table.count("quorum", 1)
    if table.node("quorum") and not 0 < quorum <= len(approvers) and not names.may_hide_more(approvers):
        message = f"The quorum is {table.text('quorum')}, but the number of approvers is {len(approvers)}."
        raise table.error("quorum", message, "Lower `quorum`, or add to `approvers`.")
    return Stage(approvers, quorum, table.text("name"))


def _escalating_stage(table: StrictMap, names: Names) -> Stage:
    after, to = _escalation(table, names)
    return replace(_stage(table, names), escalate_after=after, escalate_to=to)


def _escalation(table: StrictMap, names: Names) -> tuple[timedelta | None, tuple[str, ...]]:
    escalate = table.table("escalate", ("after", "to"))
    after, to = escalate.duration("after"), names.members(escalate, "to")
    if bool(after) != bool(to):
        raise table.error("escalate", "`escalate` needs both `after` and `to`.", "Write `{after: 1d, to: [sam]}`.")
    return after, to


def _block_flags(table: StrictMap) -> tuple[Flag, ...] | None:
    """Even an empty list takes the default's place."""
    if table.node("block_flags") is None:
        return None
    return tuple(flag for flag in FLAGS if flag in table.words("block_flags", FLAGS))


def _notify(table: StrictMap, names: Names) -> dict[str, tuple[str, ...]] | None:
    if isinstance(table.node("notify"), Map):
        by_outcome = table.table("notify", OUTCOMES)
        return {outcome: names.members(by_outcome, outcome) for outcome in OUTCOMES}
    return None if table.node("notify") is None else dict.fromkeys(OUTCOMES, names.members(table, "notify"))


def read_rule(table: StrictMap, people: Mapping[str, Person], names: Names, channels: Collection[str] | None) -> Rule:
    if table.node("stages"):
        if table.node("approvers") or table.node("quorum"):
            cure = "Move `approvers` and `quorum` into a stage."
            raise table.error("stages", "A policy has both `stages` and its own approvers.", cure)
        stages = tuple(_escalating_stage(stage, names) for stage in table.tables("stages", STAGE_KEYS))
        if not stages or not can_be_met([stage for stage in stages if not names.may_hide_more(stage.approvers)]):
            cure = "One person counts once in a round: add approvers, or lower a quorum."
            raise table.error("stages", "These stages cannot all be met by different people.", cure)
    else:
        stages = (_stage(table, names),)
    after, to = _escalation(table, names)
    match = table.table("match", ("engagement", "gate", "tool"))
    tools = tuple(value.text for value in match.values("tool"))
    if "tool" in match.map.entries and not tools:
        raise match.error("tool", "`tool` names no tool.", "Name one, or write `'*'` for every call.")
    if tools and match.values("gate"):
        raise match.error("tool", "A policy matches both `gate` and `tool`.", "Write one policy for each.")
    rule = Rule(
        engagements=tuple(value.text for value in match.values("engagement")) or ("*",),
        gates=tuple(value.text for value in match.values("gate")) or ("*",),
        tools=tools,
        line=table.map.line,
        block_flags=_block_flags(table),
        notify=_notify(table, names),
        receipts=table.flag("receipts") if table.node("receipts") else None,
        show_context=table.flag("show_context"),
        brand=read_brand(table),
        policy=Policy(
            stages=stages,
            decide_via=table.words("decide_via", None if channels is None else Either(DIRECT_CHANNELS, channels)),
            allow_self_approval=table.flag("allow_self_approval"),
            remind_after=table.duration("remind_after"),
            escalate_after=after,
            escalate_to=to,
            expire_after=table.duration("expire_after"),
            passkey=read_requirement(table),
            max_age=table.duration("max_age"),
        ),
    )
    refuse_delegates(rule, people)
    return rule


def require_reachable(rule: Rule, people: Mapping[str, Person]) -> None:
    policy = rule.policy
    able = {person.id for person in people.values() if any(map(policy.allows, person.addresses))}
    # A stage that names someone who has left blocks its gates instead.
    whole = (stage for stage in policy.stages if all(name in people for name in stage.approvers))
    stages = [replace(stage, approvers=tuple(able.intersection(stage.approvers))) for stage in whole]
    if policy.by_reply_only and not can_be_met(stages):
        message = f"Too few approvers have an address for {listing(policy.decide_via, 'or')}."
        raise SettingsError(message, "Give them one, or add `web` to `decide_via`.", line=rule.line)
