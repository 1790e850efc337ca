"""The orchestrator's side of a conversation. It needs no key and no server: the gateway signs a reply when it looks."""

from __future__ import annotations

from gateway.core.answers.conversation import reply_target
from gateway.core.record.events import attachments_of
from gateway.core.record.threads import LeftReply
from gateway.core.settings import Settings
from gateway.errors import NotFound
from gateway.services.calls import permits
from gateway.services.calls.snapshot import CallSnapshot
from gateway.services.orchestrator.check import Report, report_of
from gateway.services.reading import gate_or_call, read
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.objects import open_stored
from gateway.store.engagement.replies import leave
from gateway.store.files import lock_folder
from gateway.text import clean


def reply(settings: Settings, slug: str, gate: str, text: str, question: str | None = None) -> Report:
    """The report is that of `check --gate` or of `permit`, with `changed`. `gate` may be a call's id."""
    text = clean(text)
    with lock_folder(Folder(settings, slug).path):
        gate = gate_or_call(settings, slug, gate)
        snapshot = read(settings, slug, gate)
        snapshot.readable()
        if thread := reply_target(snapshot.known_state(gate), text, question):
            snapshot.records.attend()
            leave(snapshot.folder, LeftReply(thread.key, len(thread.answers) + 1, text))
            snapshot = read(settings, slug, gate)
    report = permits.report_of(snapshot) if isinstance(snapshot, CallSnapshot) else report_of(snapshot, gate)
    return Report(report.exit_code, {**report.data, "changed": thread is not None})


def attachment(settings: Settings, slug: str, gate: str, sha256: str) -> bytes:
    """Only what a reviewer attached at this gate, checked against its hash."""
    gate = gate_or_call(settings, slug, gate)
    snapshot = read(settings, slug, gate)
    events = (signed.event for round_ in snapshot.known_state(gate).rounds for signed in round_.events)
    for file in (file for event in events for file in attachments_of(event)):
        if file.sha256 == sha256:
            with open_stored(snapshot.folder, file) as stored:
                return stored.read()
    raise NotFound(f"Gate `{gate}` has no such attachment.", "Give a `sha256` from its `attachments`.")
