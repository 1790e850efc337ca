"""Keeps what a reviewer attached or typed and could not send, so that it follows them at that gate.

A browser cannot be handed a chosen file again. So the gateway holds the bytes, and the form only names them.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import msgspec

from gateway.core.answers.attachments import Upload, attachment_faults
from gateway.core.record.events import Question, Vote
from gateway.core.request.model import Artifact
from gateway.services.context import Gateway
from gateway.services.reading.snapshot import Snapshot
from gateway.store.engagement.objects import Changed, open_stored
from gateway.store.state.links import Link
from gateway.store.state.unsent import UnsentFolder, sweep
from gateway.web.review.form import TypedForm
from gateway.web.review.round_files import Shown
from gateway.web.review.visit import visit_by

_SWEEP_EVERY = timedelta(hours=1)


class Unsent:
    """Gives the holder of a link what was kept for them at its gate, by this link or by any other of theirs."""

    def __init__(self, gateway: Gateway, link: Link) -> None:
        self._gateway, self._link = gateway, link
        self._folder = UnsentFolder(gateway.settings.state_dir, link.engagement, link.gate, link.person, gateway.now())

    def files_of(self, typed: TypedForm) -> tuple[list[Upload], list[Artifact]]:
        """Returns every file that the form sends, and those that it names and the gateway no longer has."""
        held = {file: self._folder.attachment(file.sha256) for file in typed.kept}
        if not all(held.values()):
            # The record is read second, so a file that a first click has just moved there is found.
            shown = visit_by(self._gateway, self._link.token).shown
            held = {file: content or _sent_before(shown, file) for file, content in held.items()}
        found = [Upload(file.path, content) for file, content in held.items() if content]
        uploads = {upload.artifact: upload for upload in (*found, *typed.uploads)}
        return [*uploads.values()], [file for file, content in held.items() if not content]

    def hold_files(self, typed: TypedForm) -> TypedForm:
        """Stores as many of the form's new files as may be attached. Those that are left in `uploads` are lost."""
        held, _ = self.files_of(replace(typed, uploads=()))
        lost = []
        for upload in typed.uploads:
            if upload in held:
                continue
            if not attachment_faults([*held, upload]) and self._save(upload):
                held.append(upload)
            else:
                lost.append(upload)
        return replace(typed, kept=[upload.artifact for upload in held], uploads=lost)

    def _save(self, upload: Upload) -> bool:
        try:
            self._folder.save_attachment(upload.data)
        except OSError:
            return False
        return True

    def save_form(self, typed: TypedForm) -> None:
        """Saves a form for the next page that asks. If the disk refuses, the present page still shows it."""
        words = {"comment": typed.comment, "notes": typed.notes, "values": typed.values, "kept": typed.kept}
        with suppress(OSError, UnicodeError):
            self._folder.save_form(msgspec.json.encode({"round": typed.round, **words}))

    def form(self) -> TypedForm | None:
        try:
            return msgspec.json.decode(self._folder.form() or b"", type=TypedForm)
        except msgspec.DecodeError:
            return None

    def erase(self) -> None:
        self._folder.erase()


def _sent_before(shown: Shown, file: Artifact) -> bytes | None:
    """Returns the bytes of a file that this same person has attached on record, as to an answer that they took back."""
    events = (signed.event for signed in shown.record.events)
    own = (event for event in events if isinstance(event, Vote | Question) and event.person == shown.person)
    if any(file in event.attachments for event in own):
        with suppress(Changed), open_stored(shown.snapshot.folder, file) as stored:
            return stored.read()
    return None


def sweeper(gateway: Gateway) -> Callable[[str, Snapshot | None], None]:
    """Returns a listener that erases old drafts now and then, and those of an engagement as soon as it is gone."""
    swept_at: datetime | None = None

    def on_reconciled(slug: str, snapshot: Snapshot | None) -> None:
        nonlocal swept_at
        settings, now = gateway.settings, gateway.now()
        if snapshot is None or swept_at is None or abs(now - swept_at) >= _SWEEP_EVERY:
            swept_at = now
            with suppress(OSError):
                sweep(settings.state_dir, now, lambda name: (settings.engagements / name).is_dir())

    return on_reconciled
