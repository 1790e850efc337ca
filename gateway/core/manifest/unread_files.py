"""What may name a file under a key that is not read, such as `outputs`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice

from gateway.core.manifest.model import UnreadFile
from gateway.core.manifest.unread import Value, key_word
from gateway.text import keyword
from gateway.yamldoc.lookup import text_of

_FOR_FILES = re.compile(
    r"(?:^|_)(?:output|deliverable|file|filename|document|doc|attachment|artefact|artifact|asset|path|report|evidence"
    r"|produce|produced|folder|dir)s?$"
)
_FILE_NAME = re.compile(r"[^@]*[^\s.]\.[A-Za-z][A-Za-z0-9]{0,7}")
_MOST = 200


def is_for_files(key: str) -> bool:
    return bool(_FOR_FILES.search(key_word(key)))


def unread_files(values: Iterable[Value]) -> tuple[UnreadFile, ...]:
    return tuple(islice(filter(None, map(_file, values)), _MOST))


def top_level_files(
    values: Iterable[Value], owners: Mapping[str, str], run_gate: str | None
) -> dict[str, tuple[UnreadFile, ...]]:
    """By keyword of a gate: those filed under its name, as in `outputs.design`, and the rest if it halts the run.

    `owners` has the gate for each keyword of a phase or a gate.
    """
    found: dict[str, list[Value]] = {}
    for value in values:
        if is_for_files(value.names[0]):
            named = (owners[word] for word in map(keyword, value.names[1:2]) if word in owners)
            if gate := next(named, run_gate):
                found.setdefault(keyword(gate), []).append(value)
    return {word: tuple(replace(file, top_level=True) for file in unread_files(own)) for word, own in found.items()}


def _file(value: Value) -> UnreadFile | None:
    text = text_of(value.node)
    if not text.strip("./\\") or len(text) > 300 or "\n" in text or "://" in text:
        return None
    named = bool(_FILE_NAME.fullmatch(text))
    for_files = any(is_for_files(step) for step in value.steps if isinstance(step, str))
    if not (named or for_files or "/" in text):
        return None
    certain = for_files and named and ("/" in text or " " not in text)
    return UnreadFile(text, value.node.line, str(value.steps[0]), certain)
