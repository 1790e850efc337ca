"""What the settings say about who may approve, as facts that two versions of them can be compared by."""

from __future__ import annotations

import hashlib
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from gateway.core.policy import Policy, Stage
from gateway.core.settings.model import Settings
from gateway.core.settings.people import CONSOLE, Person
from gateway.core.settings.policies import Rule
from gateway.core.times import span
from gateway.text import listing, plural

_PART_CHARS = 230
"""With its opening words, a part fits a text message uncut."""
_MOST_PARTS = 10
_POLICY = "the policy for "


@dataclass(frozen=True, slots=True)
class Fact:
    words: str
    mark: str
    """It changes whenever the fact does, and holds no secret."""
    engagements: tuple[str, ...] = ("*",)
    """Patterns for those that it bears on."""


@dataclass(frozen=True, slots=True)
class Change:
    words: str
    engagements: tuple[str, ...]


def shown_address(address: str) -> str:
    """Without what may be secret in it."""
    scheme, is_url, _ = address.partition("://")
    return f"{scheme}://..." if is_url else address


def facts(settings: Settings) -> dict[str, Fact]:
    """Returns each person, address, passkey, policy and trusted key, by the words that name it."""
    found = {subject: fact for person in settings.people.values() for subject, fact in _of_person(person)}
    for rule in settings.rules:
        beside = [rule.standing or rule.refuse] if rule.standing or rule.refuse else []
        mark = _mark([rule.policy.to_json(), *beside] if beside else rule.policy.to_json())
        fact = Fact(rule_in_words(rule, settings), mark, rule.engagements)
        found.setdefault(_POLICY + _matched(rule), fact)
    return found | {f"the trusted key {key}": Fact("", "") for key in settings.trusted_keys}


def _of_person(person: Person) -> Iterator[tuple[str, Fact]]:
    def fact(words: str, whole: object = None) -> Fact:
        return Fact(words, _mark(whole or words), person.engagements)

    about = [person.name, *(["an operator"] if person.operator else [])]
    if person.bounded:
        about.append(f"only in {listing(person.engagements) or 'no engagement'}")
    yield person.id, fact(", ".join(about))
    for channel, address in person.addresses.items():
        words = "" if channel == CONSOLE else shown_address(address.text)
        yield f"{person.id}'s {channel}", fact(words, address.text)
    if person.delegate:
        until = f" until {person.away_until}" if person.away_until else ""
        yield f"{person.id}'s delegate", fact(f"{person.delegate}{until}")
    for key in person.passkeys:
        yield f"{person.id}'s passkey {key.fingerprint}", fact("retired" if key.retired else "pinned")


def _matched(rule: Rule) -> str:
    what = f"the tool {listing(rule.tools, 'or')}" if rule.tools else f"the gate {listing(rule.gates, 'or')}"
    what += f" where {listing(test.in_words for test in rule.match.args)}" if rule.match.args else ""
    where = listing(rule.engagements, "or")
    if not rule.tools and rule.gates == ("*",):
        return "everything" if where == "*" else where
    return what if where == "*" else f"{what} in {where}"


def _mark(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()


def changes(before: Mapping[str, Fact], after: Mapping[str, Fact]) -> list[Change]:
    """Returns what was changed, added and removed, in that order."""
    found = []
    for subject, fact in after.items():
        if (earlier := before.get(subject)) and earlier.mark != fact.mark:
            found.append(Change(f"changed {subject} to {fact.words}", (*earlier.engagements, *fact.engagements)))
    for subject, fact in after.items():
        if subject not in before:
            found.append(Change(f"added {subject}{f' ({fact.words})' if fact.words else ''}", fact.engagements))
    found += (
        Change(f"removed {subject}", fact.engagements) for subject, fact in before.items() if subject not in after
    )

    kept = [subject for subject in after if subject.startswith(_POLICY) and subject in before]
    if kept != [subject for subject in before if subject.startswith(_POLICY) and subject in after]:
        found.append(Change("reordered the policies", ("*",)))
    return found


def told_to(operator: Person, found: list[Change]) -> list[str]:
    """Returns the notices for one operator. They name nobody and nothing outside their `engagements`."""
    said = []
    for change in found:
        if operator.oversees(Person(id="", name="", engagements=change.engagements)):
            said.append(change.words)
        elif any(_may_overlap(own, other) for own in operator.engagements for other in change.engagements):
            said.append("changed something that also bears on other engagements than yours")
    if not (said := [*dict.fromkeys(said)]):
        return []
    count = f" in {len(said)} ways" if len(said) > 1 else ""
    parts = textwrap.wrap(f"The settings {'; '.join(said)}.", _PART_CHARS, break_on_hyphens=False)
    if len(parts) > _MOST_PARTS:
        parts[_MOST_PARTS - 1 :] = ["More changed than these messages hold. The gateway's log lists it all."]
    if len(parts) == 1:
        return [f"Who may approve has changed{count}. {parts[0]}"]
    return [f"Who may approve has changed{count} ({at} of {len(parts)}). {part}" for at, part in enumerate(parts, 1)]


def _may_overlap(first: str, second: str) -> bool:
    first, second = first.casefold(), second.casefold()
    return fnmatchcase(first, second) or fnmatchcase(second, first)


def rule_in_words(rule: Rule, settings: Settings) -> str:
    if rule.refuse:
        return f"refused: {rule.refuse}"
    words, offer = policy_in_words(rule.policy, settings), rule.standing
    if offer is None:
        return words
    calls = [] if offer.calls is None else [plural(offer.calls, "call")]
    totals = [f"a total {path} of {total:,f}" for path, total in offer.totals.items()]
    return f"{words}; a standing approval for {listing([span(offer.lasts), *calls, *totals])} is offered"


def policy_in_words(policy: Policy, settings: Settings) -> str:
    def names(people: tuple[str, ...]) -> str:
        return listing(map(settings.name_of, people))

    def of_stage(stage: Stage) -> str:
        later = f" (or {names(stage.escalate_to)} after {span(stage.escalate_after)})" if stage.escalate_after else ""
        return f"{stage.quorum} of {names(stage.approvers)}{later}"

    parts = [", then ".join(map(of_stage, policy.stages))]
    if policy.barred:
        parts.append(f"not {names(policy.barred)}, who requested it")
    if policy.allow_self_approval:
        parts.append("also for their own requests")
    if policy.decide_via:
        parts.append(f"only by {listing(policy.decide_via, 'or')}")
    if policy.passkey:
        parts.append("each approval with a passkey")
    if policy.editable:
        parts.append(f"{listing(policy.editable)} can be edited")
    if policy.max_age:
        parts.append(f"an approval counts for {span(policy.max_age)}")
    if policy.remind_after:
        parts.append(f"a reminder every {span(policy.remind_after)}")
    if policy.escalate_after:
        parts.append(f"{names(policy.escalate_to)} after {span(policy.escalate_after)}")
    if policy.expire_after:
        parts.append(f"expires after {span(policy.expire_after)}")
    return "; ".join(parts)
