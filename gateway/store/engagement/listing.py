"""From what a manifest lists, a file, a folder or a glob, to the files that are meant."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from gateway.core import limits
from gateway.core.request.artifacts import ArtifactRef
from gateway.core.request.litter import GIT, has_litter_name, is_litter
from gateway.core.request.patterns import is_excluded, is_glob, step_matches
from gateway.errors import HitlError
from gateway.text import clean


@dataclass(frozen=True, slots=True)
class Listing:
    paths: Sequence[str]
    by_own_name: bool
    without_git: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Tree:
    """What listing needs of an engagement's folder."""

    top: str
    roots: Sequence[str]
    """The ways in which a path may start with the folder itself."""
    names: Callable[[str], list[str]]
    note: Callable[[str], bool]
    is_ours: Callable[[str], bool]


class _Missing(HitlError):
    pass


def list_files(tree: Tree, ref: ArtifactRef) -> Listing:
    """Raises `HitlError`, `OSError` or `ValueError`."""
    return _Lister(tree, ref).listing()


class _Lister:
    def __init__(self, tree: Tree, ref: ArtifactRef) -> None:
        self.tree, self.typed, self.exclude = tree, ref.path, ref.exclude
        self.without_git, self.visited = False, 0

    def listing(self) -> Listing:
        steps = self._steps()
        try:
            tops = [named := self._resolve(steps)]
        except _Missing:
            if not is_glob(self.typed):
                raise
            tops, named = self._glob(steps), ""
        paths = [*dict.fromkeys(path for top in tops for path in self._files(top))]
        if not paths and not named:
            raise HitlError(f"{self.typed} matches no file.", "Write the files, or correct the pattern.")
        if not paths:
            state = "holds only files that are left out" if self.exclude or self.without_git else "is an empty folder"
            raise HitlError(f"{self.typed} {state}.", "Write its files, or take it off the list.")
        return Listing(paths, paths == [named], self.without_git)

    def _steps(self) -> list[str]:
        path = self.typed.replace("\\", "/").removeprefix("./")
        real = [os.path.realpath(self.tree.top)] if path.startswith("/") else []
        for root in (*self.tree.roots, *real):
            if f"{path}/".startswith(f"{root}/"):
                path = path[len(root) + 1 :]
                break
        if path.startswith("/"):
            raise self._outside()
        return [step for step in path.split("/") if step not in ("", ".")]

    def _outside(self) -> HitlError:
        return HitlError(f"{self.typed} is outside the engagement's folder.", "Copy it in, and list that path.")

    def _mode(self, path: str) -> int:
        return os.lstat(f"{self.tree.top}/{path}").st_mode

    def _resolve(self, typed: Sequence[str]) -> str:
        steps: list[str] = []
        for step in typed:
            if step == "..":
                if not steps:
                    raise self._outside()
                steps.pop()
                continue
            steps.append(step)
            if self.tree.is_ours(path := "/".join(steps)):
                raise HitlError(f"{self.typed} is a file that the gateway writes.", "List a copy of it instead.")
            try:
                mode = self._mode(path)
            except (FileNotFoundError, NotADirectoryError):
                self.tree.note(path)
                raise _Missing(f"{self.typed} is missing.", "Write the file, or correct the path.") from None
            if stat.S_ISLNK(mode):
                self.tree.note(path)
                raise _symlink(self.typed)
        return "/".join(steps) or "."

    def _glob(self, steps: Sequence[str]) -> list[str]:
        if len(self.typed) > limits.TITLE_CHARS:
            raise HitlError(f"A pattern of artifacts has over {limits.TITLE_CHARS:,} characters.", "Shorten it.")
        fixed = next(index for index, step in enumerate([*steps, "*"]) if is_glob(step))
        found = [listed := self._resolve(steps[:fixed])]
        for step in steps[fixed:]:
            folders = filter(self._is_folder, found)
            if step == "**":
                found = [*dict.fromkeys(inner for folder in folders for inner in self._folders_from(folder, listed))]
            else:
                inside = (path for folder in folders for path in self._inside(folder, listed))
                found = [path for path in inside if _fits(path.rpartition("/")[2], step)]
        return sorted(found)

    def _is_folder(self, path: str) -> bool:
        if stat.S_ISLNK(mode := self._mode(path)) and os.path.isdir(f"{self.tree.top}/{path}"):
            raise _symlink(path)
        return stat.S_ISDIR(mode)

    def _folders_from(self, top: str, listed: str) -> Iterator[str]:
        pending = [top]
        while pending:
            yield (folder := pending.pop())
            inside = (path for path in self._inside(folder, listed) if not path.rpartition("/")[2].startswith("."))
            pending += filter(self._is_folder, inside)

    def _inside(self, folder: str, listed: str) -> Iterator[str]:
        """What a folder holds that is not left out."""
        for name in self.tree.names(folder):
            path = name if folder == "." else f"{folder}/{name}"
            if name == GIT:
                self.without_git = True
            elif not (self.tree.is_ours(path) or is_excluded(path, listed, self.exclude) or self._is_litter(path)):
                self.visited += 1
                if self.visited > limits.FILES_PER_FOLDER:
                    message = f"{self.typed} holds more than {limits.FILES_PER_FOLDER:,} files."
                    raise HitlError(message, "List fewer, or leave some out with `exclude`.")
                yield path

    def _is_litter(self, path: str) -> bool:
        if not has_litter_name(path):
            return False
        try:
            found = os.lstat(whole := f"{self.tree.top}/{path}")
        except FileNotFoundError:
            return True
        if stat.S_ISLNK(found.st_mode):
            return not os.path.exists(whole)  # Emacs locks a file with a link to nowhere.
        return stat.S_ISREG(found.st_mode) and is_litter(path, found.st_size)

    def _files(self, top: str) -> Iterator[str]:
        pending = [top]
        while pending:
            path = pending.pop()
            self.tree.note(path)
            if stat.S_ISLNK(mode := self._mode(path)):
                raise _symlink(path)
            if path != clean(path) or "\n" in path:
                raise HitlError(f"The name {path!a} is not printable text.", "Rename the file.")
            if stat.S_ISDIR(mode):
                pending += reversed([*self._inside(path, top)])
            elif stat.S_ISREG(mode):
                yield path
            else:
                raise HitlError(f"{path} is not a regular file.", "Remove it, or list other files.")


def _fits(name: str, step: str) -> bool:
    return name == step or step_matches(name, step)


def _symlink(path: str) -> HitlError:
    cure = "Put the file itself in the engagement's folder, or leave it out with `exclude`."
    return HitlError(f"{path} goes through a symlink.", cure)
