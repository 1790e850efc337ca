"""Starts converting a round's files when it opens, so that they are ready before the reviewer is."""

from __future__ import annotations

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from gateway.core.request.model import Artifact
from gateway.documents.encoding import decode
from gateway.documents.markdown.parse import LONGEST, fenced_diagrams
from gateway.documents.registry import DIAGRAM, MARKDOWN_SUFFIXES, drawn_format_of, format_of
from gateway.errors import HitlError
from gateway.services.documents.conversions import Conversions, Source
from gateway.services.reading.snapshot import Snapshot
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.objects import open_stored

MOST_FILES = 60


class Preparer:
    """A listener of the gateway."""

    def __init__(self, conversions: Conversions) -> None:
        self._conversions = conversions
        self._seen: dict[str, frozenset[str]] = {}
        self._thread = ThreadPoolExecutor(1, "preparer")

    def __call__(self, slug: str, snapshot: Snapshot | None) -> None:
        if snapshot and snapshot.scope.call:
            return
        rounds = [state.open_round for state in snapshot.states.values() if state.open_round] if snapshot else []
        seen = self._seen.pop(slug, frozenset())
        if not (snapshot and rounds):
            return
        self._seen[slug] = frozenset(round_.digest for round_ in rounds)
        for round_ in rounds:
            if round_.digest not in seen:
                # The engagement is locked meanwhile, and its messages are waiting to go out.
                with suppress(RuntimeError):  # It has stopped.
                    self._thread.submit(self._prepare, snapshot.folder, round_.request.artifacts[:MOST_FILES])

    def stop(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._conversions.stop()

    def _prepare(self, folder: Folder, artifacts: tuple[Artifact, ...]) -> None:
        for artifact in artifacts:
            read = partial(read_stored, folder, artifact)
            if artifact.size and (format_ := format_of(artifact.path) or drawn_format_of(artifact.path)):
                self._conversions.prepare(Source(folder.slug, artifact.sha256, artifact.size, format_, read))
            elif artifact.path.lower().endswith(MARKDOWN_SUFFIXES) and artifact.size <= LONGEST:
                with suppress(HitlError, OSError):
                    for diagram in fenced_diagrams(text.text) if (text := decode(read())) else ():
                        self._conversions.prepare(diagram_source(folder.slug, diagram))


def read_stored(folder: Folder, artifact: Artifact) -> bytes:
    with open_stored(folder, artifact) as stored:
        return stored.read()


def diagram_source(slug: str, diagram: str) -> Source:
    content = diagram.encode(errors="replace")
    return Source(slug, hashlib.sha256(content).hexdigest(), len(content), DIAGRAM, lambda: content)
