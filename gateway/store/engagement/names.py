"""Which names are engagements. A folder that answers to several, by symlinks or on a case-blind disk, is one."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable

from gateway.core.settings import Settings
from gateway.errors import HitlError


def is_slug(name: str) -> bool:
    return name.isprintable() and 0 < len(name.encode()) <= 255 and "/" not in name and not name.startswith(".")


def folder_names(settings: Settings) -> list[str]:
    """Every folder that may be an engagement, by its own name. Raises `OSError`."""
    entries = _entries(settings)
    links = [entry for entry in entries if entry.is_symlink()]
    aliases = {link.name for link in links if _chosen(settings, link.path, entries) != link.name}
    return sorted(entry.name for entry in entries if entry.name not in aliases)


def own_name(settings: Settings, slug: str) -> str:
    """The name under which the folder that `slug` leads to has its records and its policy."""
    path = f"{settings.engagements}/{slug}"
    spellings = {slug.swapcase(), unicodedata.normalize("NFD", slug), unicodedata.normalize("NFC", slug)} - {slug}
    if os.path.islink(path) or any(os.path.lexists(f"{settings.engagements}/{other}") for other in spellings):
        return _chosen(settings, path, _entries(settings)) or slug
    return slug


def engagement_around(settings: Settings, path: str) -> str | None:
    """The engagement whose folder holds this path, or is it."""
    inside = f"{os.path.realpath(path)}/"
    names = folder_names(settings) if settings.engagements.is_dir() else []
    return next(
        (name for name in names if inside.startswith(f"{os.path.realpath(settings.engagements / name)}/")), None
    )


def _entries(settings: Settings) -> list[os.DirEntry[str]]:
    with os.scandir(settings.engagements) as entries:
        return [entry for entry in entries if is_slug(entry.name) and entry.is_dir()]


def _chosen(settings: Settings, path: str, entries: Iterable[os.DirEntry[str]]) -> str | None:
    """The folder itself before a link to it; of links to a folder elsewhere, the one that has records already."""

    def rank(entry: os.DirEntry[str]) -> tuple[bool, bool, str]:
        return entry.is_symlink(), not os.path.isdir(settings.state_dir / "records" / entry.name), entry.name

    try:
        target, name = os.stat(path), _folded(os.path.basename(os.path.realpath(path)))
        likely = (entry for entry in entries if entry.is_symlink() or _folded(entry.name) == name)
        same = [entry for entry in likely if os.path.samestat(entry.stat(), target)]
    except FileNotFoundError:
        return None
    return min(same, key=rank).name if same else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def require_slug(slug: str) -> None:
    if not is_slug(slug):
        raise HitlError(f"`{slug}` cannot name an engagement.", "Use a folder name such as acme-corp.")
