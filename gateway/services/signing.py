"""Which key signs. The first is made on need; one that replaces a lost key is announced, and leaves a signed note."""

from __future__ import annotations

import errno
import logging
from collections.abc import Collection
from datetime import datetime
from itertools import chain
from pathlib import Path

from gateway.core.record.ancestors import keys_named
from gateway.core.record.signing import Signer
from gateway.core.settings import Person, Settings
from gateway.errors import HitlError, Json
from gateway.store.engagement.calls import call_record_files
from gateway.store.engagement.folder import Away, Folder
from gateway.store.engagement.names import folder_names
from gateway.store.engagement.quarantine import record_files
from gateway.store.state import signing_keys
from gateway.store.state.operator_notes import write_note
from gateway.store.state.signing_keys import trusted_keys

log = logging.getLogger(__name__)


def key_in_use(settings: Settings, now: datetime) -> Signer:
    """Raises `HitlError` where a new key would set aside records that the lost one signed."""
    if found := signing_keys.existing(settings.state_dir):
        return found
    refuse_unknown_signers(settings)
    if not had_a_key(settings):
        return signing_keys.signer(settings.state_dir)
    log.warning(replacement_notice(settings))
    return replace_lost_key(settings, now, by=None, reason="No signing key was found.")


def had_a_key(settings: Settings) -> bool:
    return bool(signing_keys.trusted_keys(settings))


def refuse_unknown_signers(settings: Settings) -> None:
    """For where there is no key."""
    if unknown := unknown_keys(settings):
        key, files = next(iter(unknown.items()))
        trust = f"`hitl {'' if settings.file else 'init` and `hitl '}keys trust {key}`"
        raise HitlError(
            f"There is no signing key here, and {files[0]} is signed by a key that is not trusted.",
            f"If the state folder was lost, put it back or run `hitl restore`. If you know that key for yours, run"
            f" {trust}. To give its records up and ask again, run `hitl keys rotate --reason TEXT`.",
            file=str(settings.state_dir),
        )


def replacement_notice(settings: Settings) -> str:
    return (
        f"There was no signing key in {settings.state_dir}, so a new one was made. Records signed by `trusted_keys`"
        " still count. If the state folder was lost, earlier links have ended, and `hitl restore` brings back what a"
        " backup holds. Run `hitl keys trust` to keep trusting the new key."
    )


def replace_lost_key(settings: Settings, now: datetime, *, by: Person | None, reason: str) -> Signer:
    trusted, given_up = sorted(signing_keys.trusted_keys(settings)), sorted(unknown_keys(settings))
    signer = signing_keys.signer(settings.state_dir)
    who = {"by": by.id, "name": by.name} if by else {}
    facts: dict[str, Json] = {**who, "reason": reason, "trusted": [*trusted], "not_trusted": [*given_up]}
    write_note(settings.state_dir, signer, "key_replaced", now, facts)
    return signer


class StateGone(Away):
    """Without its state a gateway could sign nothing, and would only send links that lead nowhere."""


class StateGuard:
    """Tells a running gateway whether its state folder is still the one that it started with."""

    def __init__(self, state_dir: Path, key: str) -> None:
        self._state_dir, self._key = state_dir, key

    def check(self) -> None:
        """Raises `StateGone`. A key that is there and cannot be read is reported where it is used."""
        if not (self._state_dir / signing_keys.PRIVATE).exists():
            what = "its signing key" if self._state_dir.is_dir() else "its state folder"
            raise StateGone(errno.ENOENT, f"{what} is gone", str(self._state_dir))
        if not self._is_ours(signing_keys.own_keys(self._state_dir)):
            raise StateGone(errno.ENOENT, "another state folder has taken the place of its own", str(self._state_dir))

    def _is_ours(self, published: Collection[str]) -> bool:
        # A rotation keeps the earlier keys in the list, and a list that was deleted is written again.
        return not published or self._key in published

    def trouble(self) -> str | None:
        """Why nothing can be signed, in words that name no path."""
        try:
            self.check()
            if found := signing_keys.existing(self._state_dir):
                self._key = found.public_key
        except OSError as error:
            return f"The gateway records nothing, because {error.strerror}."
        except HitlError as error:
            return f"The gateway records nothing. {error.problem.message}"
        return None


def unknown_keys(settings: Settings) -> dict[str, list[str]]:
    """Each key that records name and nothing trusts, with those records' files."""
    trusted = trusted_keys(settings)
    found: dict[str, list[str]] = {}
    for slug in folder_names(settings) if settings.engagements.is_dir() else ():
        folder = Folder(settings, slug)
        for name, data in chain(record_files(folder), call_record_files(folder)):
            for key in keys_named(data):
                if key not in trusted:
                    found.setdefault(key, []).append(f"{slug}/hitl/{name}")
    return found
