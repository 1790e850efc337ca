"""Finding and loading the settings."""

from __future__ import annotations

import getpass
import io
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gateway.core.settings import Person, Settings, SettingsError, read_settings
from gateway.core.settings.reader import with_less_access
from gateway.errors import HitlError
from gateway.store.project_location import FILE_NAME as FILE_NAME
from gateway.store.project_location import projects_from, refuse_inside_engagement, refuse_other_worktree
from gateway.store.state.departures import read_departures
from gateway.store.state.secrets_file import read_secrets
from gateway.yamldoc import Document, parse

MAX_BYTES = 4 * 2**20


@dataclass(frozen=True, kw_only=True)
class SettingsSource:
    """Where settings come from, so that they can be read again."""

    config: Path | None = None
    folder: Path | None = None
    """A folder of engagements, or the project that holds one."""
    channels: Collection[str] | None = None
    """The names of the channels, or None to leave them unchecked."""
    serving: bool = False
    """Whether secrets and addresses have to be there."""
    any_checkout: bool = False
    """For a command that only examines the records that are here, and so cannot say "proceed"."""

    def file(self) -> Path | None:
        if named := self.config or os.environ.get("HITL_CONFIG"):
            return absolute(named)
        near = [self._defaults()[1].parent] if self.folder else []
        for folder in (*near, Path.cwd() if self.folder else _project_around(Path.cwd())):
            if (folder / FILE_NAME).is_file():
                return folder / FILE_NAME
            if (folder / "hitl.yml").is_file():
                raise SettingsError(
                    "This file is not read.", f"Rename it to {FILE_NAME}.", file=str(folder / "hitl.yml")
                )
        return None

    def _defaults(self) -> tuple[Path, Path]:
        """The engagements and the state folder when no settings name them."""
        folder = absolute(self.folder) if self.folder else _project_around(Path.cwd())
        if (folder / "engagements").is_dir():
            return folder / "engagements", folder / ".hitl"
        if folder.name == "engagements":
            return folder, folder.parent / ".hitl"
        plain = self.folder or next(folder.glob("*/manifest.yaml"), None)
        return folder if plain else folder / "engagements", folder / ".hitl"

    def load(self, draft: bytes | None = None) -> Settings:
        """`draft` stands in for what the file holds."""
        file = self.file()
        if not (self.config or os.environ.get("HITL_CONFIG")):
            refuse_nested(file.parent if file else self._defaults()[1].parent)
        settings = self._read(file, draft)
        if not (self.serving or self.any_checkout):
            refuse_other_worktree(settings)
        return settings

    def lessened(self, running: Settings) -> Settings:
        """For a file that does not load: a mistake elsewhere in it must not keep anyone's access alive."""
        with suppress(OSError, HitlError):
            if file := self.file():
                with file.open("rb") as opened:
                    return with_less_access(parse(opened.read(MAX_BYTES + 1), max_bytes=MAX_BYTES), running, os.environ)
        return running

    def _read(self, file: Path | None, draft: bytes | None = None) -> Settings:
        login = login_name()
        beside = file and (file.parent / Settings.engagements, file.parent / Settings.state_dir)
        engagements, state_dir = beside or self._defaults()
        alone = {login: Person(id=login, name=login, operator=True)}
        settings = Settings(file=file, engagements=engagements, state_dir=state_dir, login=login, people=alone)
        if file is None:
            return settings
        try:
            with file.open("rb") if draft is None else io.BytesIO(draft) as opened:
                doc = parse(opened.read(MAX_BYTES + 1), max_bytes=MAX_BYTES)
            if not doc.data:
                raise SettingsError("The file is empty.", "Save it again, or remove it.")
            settings = read_settings(
                doc, settings, self._variables(doc, settings), channels=self.channels, serving=self.serving
            )
        except OSError as error:
            cure = "Check the path, or write settings with `hitl init`."
            raise SettingsError(f"The settings cannot be read: {error.strerror}.", cure, file=str(file)) from None
        except HitlError as error:
            raise SettingsError.of(error.problem.in_file(str(file))) from None
        settings = replace(settings, departures=read_departures(settings.state_dir))
        if self.folder and absolute(self.folder) != file.parent:
            return replace(settings, engagements=self._defaults()[0])
        return settings

    def _variables(self, doc: Document, defaults: Settings) -> Mapping[str, str]:
        """The environment, over the secrets in the state folder."""
        if not self.serving:
            return os.environ
        state_dir = read_settings(doc, defaults, os.environ, channels=self.channels, serving=False).state_dir
        return variables_of(state_dir)


def variables_of(state_dir: Path) -> dict[str, str]:
    """Returns what `${NAME}` can stand for in a gateway's settings."""
    return read_secrets(state_dir) | {name: value for name, value in os.environ.items() if value}


def _project_around(here: Path) -> Path:
    """Agents work inside an engagement's folder, where a new project would be one that no gateway watches."""
    return next(projects_from(here), here)


def _engagements_of(project: Path) -> Path:
    source = SettingsSource(folder=project)
    if (file := project / FILE_NAME).is_file():
        with suppress(HitlError):
            return source._read(file).engagements
    return source._defaults()[0]


def refuse_nested(project: Path) -> None:
    """Raises `HitlError` if this folder lies inside another project's engagements."""
    refuse_inside_engagement(project, _engagements_of)


def absolute(path: Path | str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "operator"
