"""What `hitl doctor` says of passkeys."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urlsplit

from gateway.core.passkeys.keys import ADDRESS_CURE, origin_of, why_no_passkeys
from gateway.core.policy import can_be_met
from gateway.core.settings import Settings
from gateway.services.doctor.finding import Finding
from gateway.text import listing

_PASSING_NAMES = (".trycloudflare.com", ".loca.lt", ".lhr.life")
"""Tunnels that get another name each time that they start."""


def check_passkeys(settings: Settings) -> Iterator[Finding]:
    rules = [rule for rule in settings.rules if rule.policy.passkey]
    keys = {person.id: [key for key in person.passkeys if not key.retired] for person in settings.people.values()}
    if reason := why_no_passkeys(settings.url):
        said = f"`public_url` cannot carry passkeys: {settings.url} {reason}."
        if rules:
            yield Finding("passkeys", "failed", f"{said} {ADDRESS_CURE}")
        elif any(keys.values()):
            yield Finding("passkeys", "warning", f"{said} {ADDRESS_CURE}")
        else:
            yield Finding("passkeys", "ok", f"No policy requires one. {said}")
        return
    if not (rules or any(keys.values())):
        return
    origin = origin_of(settings.url)
    if (urlsplit(origin).hostname or "").endswith(_PASSING_NAMES):
        yield Finding(
            "passkeys",
            "warning",
            f"Passkeys made at {origin} stop working when the tunnel's name changes. {ADDRESS_CURE}",
        )
    able = [person for person, own in keys.items() if any(key.origin == origin for key in own)]
    for person in (person for person, own in keys.items() if own and person not in able):
        said = f"The passkey of {person} was made at {keys[person][0].origin}, and cannot sign at {origin}."
        yield Finding("passkeys", "warning", f"{said} Put `public_url` back, or run `hitl passkey add {person}`.")
    for rule in rules:
        lacking = [
            *dict.fromkeys(
                approver for stage in rule.policy.stages for approver in stage.approvers if approver not in able
            )
        ]
        said, cure = f"{listing(lacking)} cannot sign", "Run `hitl passkey add PERSON`, and pin the key."
        if not can_be_met(rule.policy.stages, lacking):
            yield Finding("passkeys", "failed", f"The policy at line {rule.line} cannot be met, as {said}. {cure}")
        elif lacking:
            yield Finding("passkeys", "warning", f"Under the policy at line {rule.line}, {said}. {cure}")
    if able:
        yield Finding("passkeys", "ok", f"{listing(able)} can sign at {origin}.")
