"""The doctor's checks of where things are kept."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.doctor.finding import Finding
from gateway.services.signing import refuse_unknown_signers
from gateway.store.engagement.names import folder_names
from gateway.store.git import work_tree_of
from gateway.store.state import secrets_file, signing_keys


def check_places(settings: Settings) -> Iterator[Finding]:
    yield from _state(settings)
    if not settings.engagements.is_dir():
        yield Finding("engagements", "failed", f"{settings.engagements} is missing. Create it, or set `engagements`.")
        return
    try:
        yield from _links(settings)
    except OSError as error:
        yield Finding("engagements", "failed", f"{settings.engagements} cannot be read: {error.strerror}.")


def _state(settings: Settings) -> Iterator[Finding]:
    state = settings.state_dir
    if tree := work_tree_of(state.parent):
        risk = "where `git clean -fdx` deletes it with the signing key"
        yield Finding("state", "warning", f"{state} is inside the work tree {tree}, {risk}. `hitl setup` moves it out.")
    with suppress(OSError):
        if not (state / signing_keys.PRIVATE).exists():
            yield from _missing_key(settings)
        if (secrets := state / secrets_file.FILE_NAME).stat().st_mode & 0o077:
            yield Finding("state", "warning", f"Other accounts can read {secrets}. Run `chmod 600` on it.")
    if settings.file and (left := settings.file.parent / ".hitl" / signing_keys.PRIVATE).parent != state:
        with suppress(OSError):
            if left.exists() and not (state.exists() and left.parent.samefile(state)):
                text = f"{left} is a signing key that is not in use. Delete its folder, or name that as `state_dir`."
                yield Finding("state", "warning", text)


def _missing_key(settings: Settings) -> Iterator[Finding]:
    try:
        refuse_unknown_signers(settings)
    except HitlError as error:
        yield Finding("state", "failed", str(error))
        return
    if settings.trusted_keys:
        cure = "If it was lost, run `hitl restore`; otherwise `hitl serve` makes a new one."
        yield Finding("state", "warning", f"There is no signing key in {settings.state_dir}. {cure}")


def _links(settings: Settings) -> Iterator[Finding]:
    for slug in folder_names(settings):
        if (path := settings.engagements / slug).is_symlink():
            text = (
                f"It is a link to {os.path.realpath(path)}. Whoever has that folder also has its `hitl/` records, with"
                " every comment and reviewed file. Git ignores them there, unless they were committed before."
            )
            yield Finding(f"engagement {slug}", "warning", text)
    for path in sorted(settings.engagements.glob("[!.]*")):
        if path.is_symlink() and not path.exists():
            text = f"It is a link to {os.readlink(path)}, which is not there. Mend the link, or remove it."
            yield Finding(f"engagement {path.name}", "warning", text)
