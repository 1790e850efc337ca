"""Files that systems and editors leave in a folder unasked. They are no part of what a person approves."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gateway.core import limits
from gateway.core.request.model import Artifact

GIT = ".git"
"""Left out whatever it holds, and the reviewer is told so."""
_NAME = re.compile(
    r"""\.DS_Store | Thumbs\.db | desktop\.ini | \.hitl-tmp-.+
    | ~\$.+            # Microsoft Office
    | \.~lock\..+\#    # LibreOffice
    | \..+\.sw[a-p]    # Vim
    | \..+\.kate-swp
    | \.\#.+           # Emacs
    | ~.+\.idlk        # InDesign
    """,
    re.VERBOSE,
)


def has_litter_name(path: str) -> bool:
    return bool(_NAME.fullmatch(path.rpartition("/")[2]))


def is_litter(path: str, size: int) -> bool:
    """Of a regular file. A folder never is, whatever its name."""
    return size <= limits.LITTER_BYTES and has_litter_name(path)


def is_left_out(path: str, size: int) -> bool:
    return is_litter(path, size) or GIT in path.split("/")


def recorded_litter(recorded: Sequence[Artifact], found: Sequence[Artifact]) -> tuple[Artifact, ...]:
    """Return a round's lock files and git files. The oldest stored rounds list them, and must still match."""
    paths = {artifact.path for artifact in found}
    return tuple(
        artifact
        for artifact in recorded
        if artifact.sha256 and artifact.path not in paths and is_left_out(artifact.path, artifact.size)
    )
