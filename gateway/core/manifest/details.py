"""Reading the request that a phase or an entry describes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from gateway.core import limits
from gateway.core.errors import HitlError, Problem
from gateway.core.fields import Field, read_fields
from gateway.core.keys import Keys, prose_of, text_of
from gateway.core.manifest.layout import Layout
from gateway.core.manifest.model import NO_DETAILS, ArtifactRef, Details
from gateway.core.yamldoc import Map, Node, Scalar, Seq

T = TypeVar("T")


def artifact_refs(node: Node | None) -> Iterator[ArtifactRef]:
    """A path, `{path, sha256}`, or any list or name-to-path map of those."""
    if isinstance(node, Scalar):
        if path := text_of(node):
            yield ArtifactRef(path, node.line)
    elif isinstance(node, Seq):
        for item in node.items:
            yield from artifact_refs(item)
    elif isinstance(node, Map):
        keys = Keys(node)
        if keys.key("path") is None:
            for value in node.entries.values():
                yield from artifact_refs(value)
        else:
            claimed = keys.text("sha256").lower().removeprefix("sha256:")
            yield from (ArtifactRef(ref.path, ref.line, claimed) for ref in artifact_refs(keys.node("path")))


def read_details(node: Node, keys: Keys, layout: Layout, more_artifacts: Node | None = None) -> Details:
    if not isinstance(node, Map) and more_artifacts is None:
        return NO_DETAILS
    problems: list[Problem] = []

    def bounded(names: Sequence[str], most: int) -> str:
        text = prose_of(keys.node(*names))
        if len(text) > most:
            cure = "Move the long text into an artifact."
            problems.append(Problem(f"The `{names[0]}` is over {most:,} characters.", cure, line=node.line))
        return text[:most]

    fields: tuple[Field, ...] = ()
    try:
        fields = read_fields(keys.node("fields"))
    except HitlError as error:
        problems.append(error.problem)
    sources = [*(keys.node(name) for name in dict.fromkeys(layout.keys("artifacts"))), more_artifacts]
    given = keys.node("refs")
    refs = {key: prose_of(value) for key, value in given.entries.items()} if isinstance(given, Map) else {}
    if len(refs) > limits.REFS or any(max(map(len, pair)) > limits.TITLE_CHARS for pair in refs.items()):
        message = f"There are over {limits.REFS} `refs`, or one is over {limits.TITLE_CHARS:,} characters."
        problems.append(Problem(message, "Keep only ids there.", line=node.line))
        refs = {}
    return Details(
        title=bounded(layout.keys("title"), limits.TITLE_CHARS),
        summary=bounded(layout.keys("summary"), limits.SUMMARY_CHARS),
        reason=bounded(["reason"], limits.SUMMARY_CHARS),
        attempt=bounded(["attempt"], limits.TITLE_CHARS),
        requested_at=bounded(["requested_at"], limits.TITLE_CHARS),
        requested_by=bounded(["requested_by"], limits.TITLE_CHARS),
        validation_score=keys.text(*layout.keys("validation_score"))[: limits.TITLE_CHARS],
        refs=refs,
        fields=fields,
        artifacts=tuple(ref for source in sources for ref in artifact_refs(source)),
        problems=tuple(problems),
    )


def merge_details(parts: Sequence[Details]) -> Details:
    """Artifacts add up; for the rest, the first place that says something is heard."""
    if len(parts) == 1:
        return parts[0]

    def first(values: Iterator[T], empty: T) -> T:
        return next(filter(None, values), empty)

    return Details(
        title=first((part.title for part in parts), ""),
        summary=first((part.summary for part in parts), ""),
        reason=first((part.reason for part in parts), ""),
        # A new value in any place asks again, so none may hide behind another.
        attempt=", ".join(part.attempt for part in parts if part.attempt),
        requested_at=", ".join(part.requested_at for part in parts if part.requested_at),
        requested_by=first((part.requested_by for part in parts), ""),
        validation_score=first((part.validation_score for part in parts), ""),
        refs={key: value for part in reversed(parts) for key, value in part.refs.items()},
        fields=first((part.fields for part in parts), ()),
        artifacts=tuple(ref for part in parts for ref in part.artifacts),
        problems=tuple(problem for part in parts for problem in part.problems),
    )
