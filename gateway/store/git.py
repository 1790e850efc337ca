"""Finding git's repositories, and keeping a file out of one. It reads git's own files, since git may not be here."""

from __future__ import annotations

import os
import re
from pathlib import Path

from gateway.errors import HitlError
from gateway.store.files import TEMP_PREFIX, make_dirs


def work_tree_of(path: Path) -> Path | None:
    """Returns the top folder of the checkout that holds this path, or is it."""
    real = Path(os.path.realpath(path))
    return next((folder for folder in (real, *real.parents) if os.path.lexists(folder / ".git")), None)


def common_folder(top: Path) -> Path:
    """Returns the `.git` folder that all checkouts of a repository share. Raises `OSError`."""
    own = top / ".git"
    if own.is_file():
        own = top / own.read_text().removeprefix("gitdir:").strip()
    return (own / (own / "commondir").read_text().strip() if (own / "commondir").exists() else own).resolve()


def keep_out_of_git(path: Path) -> None:
    """Have the repository around this file ignore it, and its unfinished copy. Raises `HitlError` if it would not."""
    folder = Path(os.path.realpath(path.parent))
    if (top := work_tree_of(folder)) is None:
        return
    name = str((folder / path.name).relative_to(top))
    refusal = HitlError("Git would pick this file up.", "Name a place outside the repository.", file=str(path))
    try:
        _exclude(top, ["/" + re.sub(r"([\\*?\[\] ])", r"\\\1", name), f"{TEMP_PREFIX}*"])
    except OSError:
        raise refusal from None
    if not name.isprintable() or not _is_ignored(top, name):
        raise refusal


def _exclude(top: Path, patterns: list[str]) -> None:
    make_dirs(info := common_folder(top) / "info")
    with (info / "exclude").open("a+", errors="surrogateescape") as file:
        file.seek(0)
        present = file.read().splitlines()
        file.writelines(f"\n{pattern}\n" for pattern in patterns if pattern not in present)


def _is_ignored(top: Path, name: str) -> bool:
    """A file that is tracked already, or that a `.gitignore` lets back in, is not."""
    import subprocess  # `hitl check` loads this module, and has to start fast.

    try:
        return subprocess.run(["git", "check-ignore", "-q", "--", name], cwd=top, capture_output=True).returncode != 1
    except FileNotFoundError:
        return True
