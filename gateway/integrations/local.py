"""The calls, on a folder of this machine. They need no server and no key."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from gateway.core.calls.asking import Asking
from gateway.core.check.own_request import Own
from gateway.core.request.key import name_of
from gateway.core.settings import Settings
from gateway.services.calls.changes import changes
from gateway.services.calls.permits import permit
from gateway.services.context import real_time
from gateway.services.monitoring.summary import summaries
from gateway.services.orchestrator import orchestrate, replies
from gateway.services.orchestrator.cancel import cancel
from gateway.services.orchestrator.check import check
from gateway.services.orchestrator.submissions import Submission, submit
from gateway.services.results import (
    Calls,
    Engagement,
    Permit,
    Result,
    permit_of,
    read_calls,
    read_engagement,
    result_of,
    result_or_permit,
)
from gateway.store.settings_file import SettingsSource


class Local:
    def __init__(self, folder: Path | None, config: Path | None) -> None:
        source = SettingsSource(config=config, folder=folder.expanduser().absolute() if folder else None)
        self._first = source.load()
        self._source = replace(source, config=self._first.file)

    @property
    def _settings(self) -> Settings:
        """Read for each call, as by a command, and from the same file wherever the process has gone since."""
        return self._source.load() if self._source.config else self._first

    def request(self, slug: str, submission: Submission) -> Result:
        return result_of(submit(self._settings, slug, submission))

    def check(self, slug: str, gate: str | None, own: Own) -> Result:
        return result_of(check(self._settings, slug, gate, own))

    def resume(self, slug: str, gate: str, own: Own, key: str | None) -> Result:
        return result_of(orchestrate.resume(self._settings, slug, gate, own=own, taker=key or ""))

    def wait(self, slug: str, gate: str | None, own: Own, timeout: float | None) -> Result:
        limit = None if timeout is None else timedelta(seconds=min(timeout, 1e9))
        return result_of(orchestrate.wait(self._settings, slug, gate, limit, own))

    def permit(self, slug: str, asking: Asking, key: str | None, *, take: bool, ask: bool) -> Permit:
        return permit_of(permit(self._settings, slug, asking, take=take, taker=key or "", ask=ask))

    def cancel(self, slug: str, gate: str | None, call_id: str | None, own: Own, reason: str) -> Result | Permit:
        return result_or_permit(cancel(self._settings, slug, gate or name_of(call_id or ""), reason=reason, own=own))

    def calls(self, slug: str, after: str) -> Calls:
        return read_calls(changes(self._settings, slug, after))

    def reply(self, slug: str, gate: str, text: str, question: str | None) -> Result | Permit:
        return result_or_permit(replies.reply(self._settings, slug, gate, text, question))

    def attachment(self, slug: str, gate: str, sha256: str) -> bytes:
        return replies.attachment(self._settings, slug, gate, sha256)

    def status(self) -> tuple[Engagement, ...]:
        return tuple(read_engagement(summary.to_json()) for summary in summaries(self._settings, real_time()))
