"""Editing the settings file. Every other byte stays, and settings that would not load are never written."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from gateway.core.settings import Settings, SettingsError
from gateway.errors import HitlError, Json
from gateway.store.files import Busy, replace_if_unchanged
from gateway.store.settings_file import MAX_BYTES, SettingsSource
from gateway.yamldoc import Append, Document, Edit, Map, Node, Seq, Set, parse, splice, to_data
from gateway.yamldoc.edits import Steps
from gateway.yamldoc.lookup import Keys, items_of

Plan = Callable[[Node | None], Sequence[Edit]]
"""Makes the edits from the file as it stands. It runs again if someone else saves the file meanwhile."""
_TRIES = 20


def edit_settings(source: SettingsSource, plan: Plan, *, check: Callable[[Settings], object] | None = None) -> Settings:
    """Returns the new settings. `check` sees them before they are written, and refuses by raising `HitlError`."""
    return rewrite_settings(source, lambda doc: splice(doc, plan(doc.root)), check=check)


def rewrite_settings(
    source: SettingsSource,
    rewrite: Callable[[Document], bytes],
    *,
    check: Callable[[Settings], object] | None = None,
    dry_run: bool = False,
) -> Settings:
    """Like `edit_settings`, for a change that takes several splices."""
    if (file := source.file()) is None:
        raise HitlError("There are no settings to edit.", "Write them with `hitl setup` or `hitl init`.")
    for _ in range(_TRIES):
        before = file.read_bytes()
        try:
            after = rewrite(parse(before, max_bytes=MAX_BYTES))
            settings = source.load(after)
            _refuse_new_unknown_names(source, before, settings)
            if check:
                check(settings)
        except SettingsError as error:
            # Its line would be one of a text that was never written.
            problem = error.problem
            raise SettingsError(f"Nothing was changed. {problem.message}", problem.cure, file=str(file)) from None
        except HitlError as error:
            raise type(error).of(error.problem.in_file(str(file))) from None
        if (
            dry_run
            or after == before
            or replace_if_unchanged(file, before, after, keep=Path(os.path.realpath(file)).parent)
        ):
            return settings
        time.sleep(0.05)
    raise Busy("Something keeps rewriting the settings, so they were left alone.", "Try again.", file=str(file))


def _refuse_new_unknown_names(source: SettingsSource, before: bytes, after: Settings) -> None:
    known = {problem.message for problem in source.load(before).unknown_names} if after.unknown_names else ()
    if problem := next((unknown for unknown in after.unknown_names if unknown.message not in known), None):
        raise SettingsError.of(problem)


def spelled(root: Node | None, *path: str | int) -> Steps:
    """The path with each key as the file spells it, such as `Trusted-Keys`. An exact match comes first."""
    steps: Steps = ()
    for step in path:
        node = node_at(root, steps)
        exact = isinstance(step, int) or node_at(node, [step]) is not None
        steps += (step if exact else Keys(node).key(str(step)) or step,)
    return steps


def node_at(root: Node | None, path: Sequence[str | int]) -> Node | None:
    for step in path:
        if isinstance(step, int):
            root = root.items[step] if isinstance(root, Seq) and step < len(root.items) else None
        else:
            root = root.entries.get(step) if isinstance(root, Map) else None
    return root


def additions(root: Node | None, path: Steps, items: Sequence[Json]) -> list[Edit]:
    """Edits that add to a list, which may be missing or written as a lone value."""
    path = spelled(root, *path)
    if isinstance(listed := node_at(root, path), Seq):
        return [Append(path, item) for item in items]
    return [Set(path, [*map(to_data, items_of(listed)), *items])] if items else []
