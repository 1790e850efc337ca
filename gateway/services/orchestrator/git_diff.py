"""The changes between two commits, as a patch to review."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from gateway.core.request.key import file_id
from gateway.core.request.secrets import without_secrets
from gateway.errors import HitlError
from gateway.services.orchestrator.uploads import MAX_BYTES

_RANGE = re.compile(r"(.+?)(\.\.\.?)(.*)")
# Plumbing, so that nobody's git settings hide or restyle a change. Whole blob ids also tie down binary files.
_DIFF = ("diff-tree", "-r", "-p", "-M", "--full-index", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


@dataclass(frozen=True, slots=True)
class Patch:
    base: str
    head: str
    content: bytes
    """It starts with both commits, so an approval of it is an approval of them."""

    @property
    def refs(self) -> dict[str, str]:
        return {"git_base": self.base, "git_head": self.head}


def patch_path(gate: str) -> str:
    """The same in every round, so that the rounds are compared."""
    return f"changes/{file_id(gate).lstrip('.')}.patch"


def make_patch(commits: str, repository: Path) -> Patch:
    """`BASE...HEAD` starts where the two part, as in git."""
    if not (match := _RANGE.fullmatch(commits)):
        raise HitlError(f"`{commits}` is not a range of commits.", "Write BASE..HEAD, such as main..my-branch.")
    base, head = (_commit(repository, name) for name in (match[1], match[3] or "HEAD"))
    if match[2] == "...":
        base = _git(repository, "merge-base", base, head).decode().strip()
    changes = _git(repository, "-c", "core.quotePath=false", *_DIFF, base, head)
    if not changes:
        raise HitlError(f"`{commits}` changes nothing.", "Commit the changes first, or name other commits.")
    return Patch(base, head, f"Base: {base}\nHead: {head}\n\n".encode() + without_secrets(changes))


def _commit(repository: Path, name: str) -> str:
    try:
        return _git(repository, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()
    except HitlError as error:
        message = f"`{name}` is no commit here. {error.problem.message}"
        raise HitlError(message, "Check the name, and --repo.", file=str(repository)) from None


def _git(repository: Path, *args: str) -> bytes:
    command = ["git", "--no-replace-objects", "-C", str(repository), *args]
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except FileNotFoundError:
        raise HitlError("git is not installed.", "Install it, or list a patch file with --artifact.") from None
    with process:
        assert process.stdout and process.stderr
        if len(output := process.stdout.read(MAX_BYTES + 1)) > MAX_BYTES:
            process.kill()
            raise HitlError(f"The patch is larger than {MAX_BYTES >> 20} MiB.", "Ask about fewer commits at a time.")
        said = process.stderr.read().decode(errors="replace").strip().removeprefix("fatal: ").partition("\n")[0]
    if process.returncode:
        raise HitlError(f"git says: {said or 'the commits have no common history'}.", file=str(repository))
    return output
