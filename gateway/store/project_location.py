"""Places that look like a project and are not the one that a gateway serves. An answer from there would be false."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.store.git import common_folder, work_tree_of
from gateway.store.state.server_lock import last_served

FILE_NAME = "hitl.yaml"


def projects_from(here: Path) -> Iterator[Path]:
    """The folders that are marked as a project, from `here` upwards."""
    for folder in (here, *here.parents):
        holds = (folder / "engagements").is_dir() and (folder == here or here.is_relative_to(folder / "engagements"))
        marked = holds or (folder / FILE_NAME).is_file() or (folder / ".hitl").is_dir()
        # Someone else's settings, as in a shared /tmp, must not choose the approvers.
        if marked and (folder == here or not folder.stat().st_mode & stat.S_IWOTH):
            yield folder


def refuse_inside_engagement(project: Path, engagements_of: Callable[[Path], Path]) -> None:
    """Whoever may write an engagement's files must not choose its approvers and keys that way."""
    for outer in projects_from(project):
        if outer == project or not project.is_relative_to(engagements := engagements_of(outer)):
            continue
        top = engagements.joinpath(*project.relative_to(engagements).parts[:1])
        # Where the engagements lie in the project itself, a folder among them may be anything.
        if engagements != outer or (top / "manifest.yaml").exists() or (top / "hitl/objects").is_dir():
            where = f"the engagement `{top.name}`" if top != engagements else "the folder of engagements"
            mark = next((path for path in (project / FILE_NAME, project / ".hitl") if path.exists()), project)
            cure = f"Run the command in {outer}, and keep settings and keys out of engagements."
            raise HitlError(f"This is inside {where} of another project, so it is not used.", cure, file=str(mark))


def refuse_other_worktree(settings: Settings) -> None:
    """A second checkout has a copy of every record, which hears of no later answer and of no `resume`."""
    engagements = Path(os.path.realpath(settings.engagements))
    top = work_tree_of(engagements)
    if top is None or len(trees := _worktrees(top)) < 2:
        return
    state = Path(os.path.realpath(settings.state_dir))

    def there(tree: Path, path: Path) -> Path:
        return tree / path.relative_to(top) if path.is_relative_to(top) else path

    def is_served(tree: Path) -> bool:
        served = last_served(there(tree, state))
        return served is not None and (state.is_relative_to(top) or served == there(tree, engagements))

    project = Path(os.path.realpath(settings.file.parent)) if settings.file else engagements.parent
    twins = [tree for tree in trees if tree == top or _is_project(there(tree, project), there(tree, engagements))]
    home = top if is_served(top) else next(filter(is_served, twins), twins[0])
    if home != top:
        named = f", or pass --config {there(home, project) / settings.file.name}" if settings.file else ""
        raise HitlError(
            f"This is another git worktree of the project in {there(home, project)}, and no gateway watches it.",
            f"Put the files there and run the command there{named}.",
            file=str(project),
        )


def _is_project(folder: Path, engagements: Path) -> bool:
    return (folder / FILE_NAME).is_file() or engagements.is_dir()


def _worktrees(top: Path) -> list[Path]:
    """Every checkout of the repository, the main one first."""
    trees = []
    with suppress(OSError, ValueError):
        common = common_folder(top)
        trees = [common.parent] if common.name == ".git" else []
        for note in sorted(common.glob("worktrees/*/gitdir")):
            trees.append((note.parent / note.read_text().strip()).resolve().parent)
    # One that was moved by hand is not where git has noted it.
    return [*dict.fromkeys((*trees, top))]
