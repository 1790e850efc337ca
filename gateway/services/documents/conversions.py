"""Runs each conversion once, a few at a time, and keeps the results in the state folder."""

from __future__ import annotations

import hashlib
import logging
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeAlias

from gateway.documents import child
from gateway.documents.child import document_in
from gateway.documents.errors import Unreadable
from gateway.documents.registry import Format
from gateway.documents.worker import DOCUMENT, page_name
from gateway.errors import HitlError
from gateway.logs import log_event
from gateway.store.state.converted import Converted

_AT_ONCE = 4
_FOR_ONE_ENGAGEMENT = 2
_UNASKED = 1
_REMEMBERED = 600.0
"""Seconds for which a result that is not on disk, such as a failure, is given again instead of being made again."""
Files: TypeAlias = Mapping[str, bytes]
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Source:
    slug: str
    sha256: str
    size: int
    format: Format
    read: Callable[[], bytes]

    @property
    def key(self) -> str:
        return f"{self.sha256}-{_reader_version(self.format)}"


@dataclass(slots=True, eq=False)
class _Job:
    source: Source
    page: int | None
    asked: bool
    """Whether someone waits for it."""
    future: Future[Files] = field(default_factory=Future)
    ended: float | None = None

    @property
    def name(self) -> str:
        return DOCUMENT if self.page is None else page_name(self.page)

    @property
    def id(self) -> tuple[str, str, str]:
        return self.source.slug, self.source.key, self.name


class Conversions:
    """A future's result is the files that were made. It raises `Unreadable`, or `HitlError` if the bytes are lost."""

    def __init__(self, state_dir: Path, *, clock: Callable[[], float] = time.monotonic) -> None:
        self.store = Converted(state_dir)
        self._clock = clock
        self._lock = threading.Lock()
        self._jobs: dict[tuple[str, str, str], _Job] = {}
        self._queue: list[_Job] = []
        self._running: list[_Job] = []
        self._stopped = False

    def document(self, source: Source) -> Future[Files]:
        return self._start(_Job(source, None, asked=True))

    def page(self, source: Source, index: int) -> Future[Files]:
        return self._start(_Job(source, index, asked=True))

    def prepare(self, source: Source, *, asked: bool = False) -> None:
        """Convert a file ahead of need."""
        if not self.store.has(source.slug, source.key, DOCUMENT):
            self._start(_Job(source, None, asked))

    def stop(self) -> None:
        self._stopped = True
        child.end_all()

    def _start(self, job: _Job) -> Future[Files]:
        # A future that is running can't be cancelled by one of the several who wait for it.
        job.future.set_running_or_notify_cancel()
        try:
            child.check_readable(job.source.format, job.source.size)
        except Unreadable as error:
            job.future.set_exception(error)
            return job.future
        if content := self.store.get(*job.id):
            job.future.set_result({job.name: content})
            return job.future
        with self._lock:
            known = self._jobs.get(job.id)
            if known and not self._is_old(known):
                known.asked |= job.asked
                job = known
            else:
                self._jobs[job.id] = job
                self._queue.append(job)
            self._launch()
        return job.future

    def _is_old(self, job: _Job) -> bool:
        return job.ended is not None and self._clock() - job.ended > _REMEMBERED

    def _launch(self) -> None:
        for job in sorted(self._queue, key=lambda job: not job.asked):
            if self._stopped or len(self._running) >= _AT_ONCE:
                return
            if self._may_run(job):
                self._queue.remove(job)
                self._running.append(job)
                threading.Thread(target=self._run, args=(job,), name="conversion", daemon=True).start()

    def _may_run(self, job: _Job) -> bool:
        """One engagement's slow files leave room for the others. Drawing one slide draws them all, so those queue."""
        neighbours = [other for other in self._running if other.source.slug == job.source.slug]
        if len(neighbours) >= _FOR_ONE_ENGAGEMENT or any(other.source.key == job.source.key for other in neighbours):
            return False
        return job.asked or sum(not other.asked for other in self._running) < _UNASKED

    def _run(self, job: _Job) -> None:
        result: Files | Exception
        remember = True
        try:
            result = self._make(job)
            remember = job.name not in result or not self._keep(job, result)
        except Unreadable as error:
            log_event("file not shown", engagement=job.source.slug, sha256=job.source.sha256, cause=error.reason)
            result, remember = Unreadable(error.reason, str(error)), error.reason != "interrupted"
        except HitlError as error:
            result, remember = error, False
        except Exception:
            log.exception("A conversion failed.")
            result = Unreadable("interrupted")
        with self._lock:
            job.ended = self._clock()
            self._running.remove(job)
            self._jobs = {
                id_: one for id_, one in self._jobs.items() if (remember if one is job else not self._is_old(one))
            }
            self._launch()
        if isinstance(result, Exception):
            job.future.set_exception(result)
        else:
            job.future.set_result(result)

    def _make(self, job: _Job) -> Files:
        if content := self.store.get(*job.id):
            return {job.name: content}
        source = job.source
        if job.page is not None:
            return child.draw(source.format, source.read(), job.page)
        files = child.convert(source.format, source.read())
        document_in(files)
        return files

    def _keep(self, job: _Job, files: Files) -> bool:
        try:
            if not self.store.has(*job.id):
                self.store.add(job.source.slug, job.source.key, files)
        except OSError as error:
            log_event("conversion not kept", warning=True, engagement=job.source.slug, cause=error.strerror)
            return False
        return True


@cache
def _reader_version(format_: Format) -> str:
    """All that a conversion depends on besides the file, so that an upgrade shows nothing stale."""
    digest = hashlib.sha256(repr((format_.reader, [shutil.which(name) for name in format_.programs])).encode())
    for path in sorted(Path(child.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
