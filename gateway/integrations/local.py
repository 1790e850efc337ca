"""The orchestrator's commands, on a folder of this machine. They need no server and no key."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from gateway.core.calls.asking import Asking
from gateway.core.check.own_request import Own
from gateway.core.settings import Settings
from gateway.presentation.results import Calls, Engagement, Permit, Result
from gateway.services.monitoring.summary import summaries
from gateway.services.orchestrator import replies
from gateway.services.orchestrator.call_changes import changes
from gateway.services.orchestrator.cancel import cancel
from gateway.services.orchestrator.check import check
from gateway.services.orchestrator.permits import permit, report
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume
from gateway.services.orchestrator.wait import wait
from gateway.store.settings_file import SettingsSource

if TYPE_CHECKING:
    from gateway.services.orchestrator.submissions import Submission


class Local:
    def __init__(self, source: SettingsSource) -> None:
        self._first = source.load()
        self._source = replace(source, config=self._first.file)

    @property
    def _settings(self) -> Settings:
        """Read for each call, as by a command, and from the same file wherever the process has gone since."""
        return self._source.load() if self._source.config else self._first

    def request(self, slug: str, submission: Submission) -> Result:
        return request(self._settings, slug, submission.ask(), files=submission.contents())

    def check(self, slug: str, gate: str | None, own: Own) -> Result:
        return check(self._settings, slug, gate, own)

    def resume(self, slug: str, gate: str, own: Own, key: str | None) -> Result:
        return resume(self._settings, slug, gate, own=own, taker=key or "")

    def wait(self, slug: str, gate: str | None, own: Own, timeout: float | None) -> Result:
        return wait(self._settings, slug, gate, None if timeout is None else timedelta(seconds=min(timeout, 1e9)), own)

    def permit(self, slug: str, asking: Asking, key: str | None, *, take: bool, ask: bool) -> Permit:
        return permit(self._settings, slug, asking, take=take, taker=key or "", ask=ask)

    def report(self, slug: str, call_id: str, ok: bool, detail: str) -> Permit:
        return report(self._settings, slug, call_id, ok, detail)

    def cancel(self, slug: str, gate: str | None, call_id: str | None, own: Own, reason: str) -> Result | Permit:
        return cancel(self._settings, slug, gate, call_id=call_id, reason=reason, own=own)

    def calls(self, slug: str, after: str) -> Calls:
        return changes(self._settings, slug, after)

    def reply(self, slug: str, gate: str, text: str, question: str | None) -> Result | Permit:
        return replies.reply(self._settings, slug, gate, text, question)

    def attachment(self, slug: str, gate: str, sha256: str) -> bytes:
        return replies.attachment(self._settings, slug, gate, sha256)

    def status(self) -> tuple[Engagement, ...]:
        return tuple(summary.in_roll_up() for summary in summaries(self._settings, datetime.now(UTC)))
