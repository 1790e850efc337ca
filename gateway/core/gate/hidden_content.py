"""The hidden content, such as notes and comments, that keeps a request from being put to anyone."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from gateway.core.audience.seats import stand_in
from gateway.core.policy import Policy
from gateway.core.request.artifacts import Files, NotYetChecked
from gateway.core.request.model import Artifact
from gateway.core.settings import Settings
from gateway.documents.flags import FLAGS, Flag, in_order, in_words
from gateway.errors import Problem
from gateway.text import some_of

KEPT_FROM_CLIENTS: tuple[Flag, ...] = (
    "tracked_changes",
    "comments",
    "notes",
    *(flag for flag in FLAGS if flag.startswith("hidden_")),
)
_NOT_LOOKED_INTO = (".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".eml", ".msg", ".html", ".htm", ".xhtml")
"""These have no flags, and can hold a document that would have some, or a remark that their author does not see."""


@dataclass(slots=True)
class Findings:
    problems: list[Problem] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """The files that pass although nobody can say what they hold."""


def asks_a_client(policy: Policy, settings: Settings, now: datetime) -> bool:
    """Whether someone who is not an operator would be asked: as an approver, by escalation or as a delegate."""
    delegates = filter(None, (stand_in(name, settings, now) for name in policy.people))
    return not settings.operator_ids.issuperset((*policy.people, *delegates))


def hidden_from_clients(artifacts: Iterable[Artifact], revealed: Collection[Flag], files: Files) -> Findings:
    """Apply the default, for a policy that has no `block_flags` and asks a client."""
    findings = Findings()
    for artifact in (artifact for artifact in artifacts if artifact.sha256):
        flags = files.flags(artifact)
        if isinstance(flags, NotYetChecked):
            findings.problems.append(Problem(flags.message, flags.cure))
        elif isinstance(flags, Problem) or "password" in flags or artifact.path.lower().endswith(_NOT_LOOKED_INTO):
            findings.unchecked.append(artifact.path)
        elif found := in_order(flag for flag in flags if flag in KEPT_FROM_CLIENTS and flag not in revealed):
            message = f"{artifact.path} has {in_words(found)}, which would go to someone who is not an operator."
            cure = f"Save it without that. If they are meant to see it, add `reveal: [{', '.join(found)}]` to the halt."
            findings.problems.append(Problem(message, cure))
    return findings


def blocked_by_policy(artifacts: Iterable[Artifact], forbidden: Collection[Flag], files: Files) -> Findings:
    """Apply a policy's own `block_flags`, which no halt lifts, and under which a file has to be checked."""
    findings = Findings()
    for artifact in (artifact for artifact in artifacts if artifact.sha256) if forbidden else ():
        flags = files.flags(artifact)
        if isinstance(flags, Problem):
            findings.problems.append(Problem(flags.message, flags.cure))
        elif found := [flag for flag in flags if flag in forbidden]:
            message = f"{artifact.path} has {in_words(found)}, which its policy's `block_flags` does not let through"
            cure = "Save it without that, or ask a person."
            findings.problems.append(Problem(f"{message} ({', '.join(sorted(found))}).", cure))
        elif "password" in flags:
            message = f"{artifact.path} is locked, so it cannot be checked for `block_flags`."
            findings.problems.append(Problem(message, "Save it unlocked."))
    return findings


def unchecked_notice(paths: Collection[str]) -> Problem:
    cure = "Look for notes and comments yourself, or save it unlocked as docx, xlsx, pptx or PDF."
    return Problem(f"{some_of([*paths])} cannot be checked for hidden content, and goes to a client as it is.", cure)
