"""The files that a request is about, and those that must not be put to anyone."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from gateway.core import limits
from gateway.core.request.model import Artifact
from gateway.core.request.secrets import PATCH_SUFFIXES, SNIFFED_BYTES, has_secret_name, holds_secret, secret_in_patch
from gateway.documents.flags import Flag
from gateway.errors import Problem


class NotYetChecked(Problem):
    """A document's flags are not known for a reason that will pass, such as that it is still being written."""


class Files(Protocol):
    """An engagement's folder."""

    def expand(self, ref: ArtifactRef) -> Sequence[str] | Problem:
        """The files that `ref` names, by their paths from the folder. Reads none of them."""

    def names_a_file(self, ref: ArtifactRef) -> bool:
        """As opposed to a folder or a glob."""

    def leaves_out_git(self, ref: ArtifactRef) -> bool: ...

    def artifact(self, path: str) -> Artifact | Problem: ...

    def start_of(self, path: str, size: int) -> bytes: ...

    def stored(self, artifact: Artifact) -> bytes | None:
        """What is kept under its hash, unchecked."""

    def flags(self, artifact: Artifact) -> Collection[Flag] | Problem:
        """What a document holds out of sight, or why that is not known. It may take seconds."""

    def modified(self, path: str) -> float:
        """In seconds since 1970, or 0. Copies and checkouts change it, so it is only ever a hint."""


def gather(refs: Iterable[ArtifactRef], files: Files) -> tuple[tuple[Artifact, ...], list[Problem]]:
    """The artifacts behind `refs`, in the order listed. One that cannot be read has no hash, and a problem."""
    found: dict[str, Artifact] = {}
    problems: list[Problem] = []
    size = 0
    for ref in refs:
        paths = files.expand(ref)
        results = [(ref.path, paths)] if isinstance(paths, Problem) else ((p, files.artifact(p)) for p in paths)
        for path, result in results:
            if path in found:
                continue
            size += result.size if isinstance(result, Artifact) else 0
            if len(found) == limits.ARTIFACTS_PER_GATE or size > limits.GATE_BYTES:
                most = f"{limits.ARTIFACTS_PER_GATE:,} files or {limits.GATE_BYTES >> 30} GiB"
                cure = "List fewer, or leave some out with `exclude`."
                problems.append(Problem(f"The artifacts come to more than {most}.", cure, line=ref.line))
                return (*found.values(), Artifact(path, "", 0)), problems
            if isinstance(result, Problem):
                problems.append(replace(result, line=ref.line))
            found[path] = Artifact(path, "", 0) if isinstance(result, Problem) else result
    return tuple(found.values()), problems


def secrets_among(artifacts: Sequence[Artifact], refs: Sequence[ArtifactRef], files: Files) -> dict[str, Problem]:
    """By path, the likely secrets that a folder, a glob or a patch brought along. One listed by its name is meant."""
    return _in_folders(artifacts, refs, files) | _in_patches(artifacts, files)


def _in_patches(artifacts: Iterable[Artifact], files: Files) -> dict[str, Problem]:
    cure = "Take it out of those commits, and ask again. If reviewers are meant to see it, list that file by its name."
    patches = (artifact for artifact in artifacts if artifact.size and artifact.path.lower().endswith(PATCH_SUFFIXES))
    return {
        patch.path: Problem(f"{patch.path} changes {name[:200]}, which looks like a secret.", cure)
        for patch in patches
        if (name := secret_in_patch(files.start_of(patch.path, patch.size)))
    }


def _in_folders(artifacts: Iterable[Artifact], refs: Sequence[ArtifactRef], files: Files) -> dict[str, Problem]:
    meant: set[str] = set()
    brought: dict[str, int | None] = {}
    for ref in refs:
        paths = files.expand(ref)
        if not isinstance(paths, Problem) and files.names_a_file(ref):
            meant.update(paths)
        elif not isinstance(paths, Problem):
            brought |= dict.fromkeys(paths, ref.line)
    cure = "Leave it out with `exclude`, or move it away. If reviewers are meant to see it, list it by its own name."
    return {
        artifact.path: Problem(f"{artifact.path} looks like a secret.", cure, line=brought[artifact.path])
        for artifact in artifacts
        if artifact.size and artifact.path in brought and artifact.path not in meant and _is_secret(artifact, files)
    }


def _is_secret(artifact: Artifact, files: Files) -> bool:
    if has_secret_name(artifact.path):
        return True
    return artifact.size <= SNIFFED_BYTES and holds_secret(files.start_of(artifact.path, SNIFFED_BYTES))


@dataclass(frozen=True, slots=True)
class ArtifactRef:
    path: str
    line: int | None = None
    sha256: str = ""
    """The hash that the manifest claims, if any."""
    exclude: tuple[str, ...] = ()
