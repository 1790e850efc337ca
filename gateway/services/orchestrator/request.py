"""Asking at a gate, by editing the manifest."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from gateway.core.check.own_request import Own, asked_before, attempt_in_place_of_another
from gateway.core.check.verdict import Next, VerdictStatus
from gateway.core.edits.halts import Editor, mistyped_phase
from gateway.core.gate.halts import GateState
from gateway.core.manifest import read_manifest
from gateway.core.record.events import RoundStatus
from gateway.core.request.ask import Ask
from gateway.core.request.key import file_key
from gateway.core.request.model import Artifact, Request
from gateway.core.settings import Settings
from gateway.documents.flags import in_order, in_words
from gateway.errors import HitlError, Problem
from gateway.presentation.results import Result
from gateway.services.manifest_edits import save_edits, until_saved
from gateway.services.orchestrator import uploads
from gateway.services.orchestrator.check import result_of
from gateway.services.reading.engagement import EngagementSnapshot
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.names import require_slug
from gateway.store.files import make_dirs
from gateway.yamldoc import Edit, Map, parse_file, splice

FLAGS_WITHIN = 10.0
"""Seconds after which a request looks into no more documents."""


class Conflict(HitlError):
    """A name that stands for one request came with another."""


def request(settings: Settings, slug: str, ask: Ask, *, files: Mapping[str, bytes] | None = None) -> Result:
    """Halt at a gate, and say how this very request stands. Nothing is written if it raises `HitlError`.

    `files` are put in place under the lock, once the ask is known to be acceptable. An attempt that was answered, and
    now comes with something else, raises `Conflict`.
    """
    require_slug(slug)
    if not ask.gate or ask.gate != ask.gate.strip() or not ask.gate.isprintable():
        raise HitlError("A gate needs an id of printable characters.", "Use one such as design-signoff.")
    uploads.check_names(settings, slug, files or {})
    path = settings.engagements / slug
    is_new = not path.exists()
    make_dirs(path)
    try:
        result = until_saved(settings, slug, _Requesting(slug, ask, files or {}).try_once, may_be_new=True)
    except HitlError:
        if is_new:
            with suppress(OSError):  # Someone else has put files there.
                path.rmdir()
        raise
    return _with_flags(Folder(settings, slug), result)


@dataclass
class _Requesting:
    """One request, which is tried again whenever the orchestrator saves the manifest first."""

    slug: str
    ask: Ask
    files: Mapping[str, bytes]
    wrote_files: bool = False

    def try_once(self, snapshot: EngagementSnapshot) -> Result | None:
        ask, state = self.ask, snapshot.state(self.ask.gate)
        if repeated := self._repeated(snapshot, state):
            return _result(snapshot, ask, Own(ask.attempt, repeated.digest), changed=self.wrote_files)
        edits = _edits(snapshot, ask)
        if self.files:
            self.wrote_files |= uploads.put(snapshot.folder, self.files)
            snapshot = EngagementSnapshot(snapshot.settings, self.slug, may_be_new=True)
            edits = _edits(snapshot, ask)
        changed = self.wrote_files or bool(edits)
        if changed and ask.attempt is None and (fresh := attempt_in_place_of_another(state)):
            edits = _edits(snapshot, replace(ask, attempt=fresh))
        if not save_edits(snapshot, edits):
            return None
        result = _result(EngagementSnapshot(snapshot.settings, self.slug), ask, Own(ask.attempt), changed=changed)
        return replace(result, notices=(*result.notices, *mistyped_phase(ask, snapshot.manifest)))

    def _repeated(self, snapshot: EngagementSnapshot, state: GateState) -> Request | None:
        """Return the answered or overtaken request that this one repeats. A late retry must put nothing back."""
        ask, own = self.ask, Own(self.ask.attempt)
        if ask.attempt is None or not any(own.names(round_.request) for round_ in state.rounds):
            return None
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
        earlier, is_present = asked_before(state, ask, hashes), own.names(state.request)
        if is_present and state.live and state.live.status is RoundStatus.PENDING:
            # While it is undecided it may be corrected, but not taken back to an older version.
            return earlier if earlier not in (state.request, state.live.request) else None
        if earlier is None or (is_present and _would_reword(snapshot, ask)):
            message = f"Attempt `{ask.attempt}` at {state.label} already asked about something else."
            raise Conflict(message, "Give a new `attempt`, or none.")
        return earlier


def _would_reword(snapshot: EngagementSnapshot, ask: Ask) -> bool:
    """Say whether an ask would change what reviewers are asked. What a retry may well vary is left aside."""
    return bool(_edits(snapshot, replace(ask, refs=None, requested_by=None, expire_after=None, reveal=None)))


def _result(snapshot: EngagementSnapshot, ask: Ask, own: Own, *, changed: bool) -> Result:
    """Make the result under the lock, before another caller can ask at the same gate."""
    result = replace(result_of(snapshot, ask.gate, own), changed=changed)
    if ask.attempt is None or changed or result.exit_code not in (Next.REVISE, Next.STOP):
        return result
    notice = f"Attempt `{ask.attempt}` was asked before. To ask again, give a new `attempt`, or none."
    return replace(result, notices=(*result.notices, notice))


def _with_flags(folder: Folder, result: Result) -> Result:
    """Tell the sender what the documents hold out of sight. Reading them takes a while, so the lock is not held."""
    flags: dict[str, tuple[str, ...]] = {}
    notices, deadline = [*result.notices], time.monotonic() + FLAGS_WITHIN
    for file in (file for file in result.gate.artifacts if result.gate.halted and file.sha256):
        if time.monotonic() > deadline:
            notices.append(f"From {file.path} on, files were not checked for hidden content. Use `hitl preview`.")
            break
        if isinstance(found := folder.flags(Artifact(file.path, file.sha256, file.size)), Problem):
            notices.append(found.message)
        elif found:
            flags[file.path] = tuple(in_order(found))
            notices.append(f"{file.path} has {in_words(found)} ({', '.join(in_order(found))}).")
    return replace(result, notices=tuple(notices), flags=flags)


def _edits(snapshot: EngagementSnapshot, ask: Ask) -> list[Edit]:
    doc = snapshot.doc
    if not snapshot.folder.manifest_names and all(on_disk.earlier for on_disk in snapshot.on_disk.values()):
        doc = parse_file(b"", snapshot.source_name)
    if doc is None or not isinstance(doc.root, Map | None):
        raise HitlError.of(snapshot.problems[0])
    state = snapshot.state(ask.gate)
    status = snapshot.verdict(ask.gate).status if snapshot.manifest else VerdictStatus.NOT_REACHED
    try:
        if state.clash:
            raise HitlError.of(state.clash)
        edits = Editor(doc, snapshot.manifest, snapshot.settings.layout).ask(ask, state, status)
        if edits:
            _refuse_damage(snapshot, ask, splice(doc, edits))
    except HitlError as error:
        raise HitlError.of(snapshot.placed(error.problem)) from None
    return edits


def _refuse_damage(snapshot: EngagementSnapshot, ask: Ask, data: bytes) -> None:
    """Raise `HitlError` if the manifest with these bytes would not ask as meant, or would harm another gate."""
    after = read_manifest(parse_file(data, snapshot.source_name), snapshot.settings.layout)
    if problem := next(iter(after.gate(ask.gate).details.problems), None):
        raise HitlError(problem.message, problem.cure)
    if not after.gate(ask.gate).halts:
        raise HitlError(f"The manifest would not halt at `{ask.gate}`.", "Choose another id, such as design-signoff.")
    for gate, state in snapshot.states.items():
        if gate != ask.gate and file_key(gate) == file_key(ask.gate):
            raise HitlError(f"`{ask.gate}` would share a record file with the gate `{gate}`.", "Choose another id.")
        if state.record and state.gate.phases and not after.gate(gate).phases:
            cure = f"Ask at `{gate}`, or leave the phase out to make `{ask.gate}` a gate of its own."
            raise HitlError(f"Phase `{ask.phase}` was already asked about as the gate `{gate}`.", cure)
