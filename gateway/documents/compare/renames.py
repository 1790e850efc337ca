"""Which new file is an earlier one under another name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import product

from gateway.documents.compare.pairing import Features, words_of
from gateway.documents.file import File

_MOST_READ = 20
_LEAST_SHARED = 0.6
_LEAST_SHARED_WITH_THE_NAME = 0.25
_VERSION = re.compile(r"(?<![a-z])(?:v|ver|version|rev|revised|draft|final|new|old|copy|updated)(?![a-z])|[\W\d_]")


def find_renames(
    gone: Sequence[File], come: Sequence[File], samples: Callable[[Sequence[File]], Sequence[str]]
) -> dict[str, str]:
    """The earlier path by the new: for the same bytes, mostly the same words, or the same name but for its version.

    `samples` gives the start of each file's text.
    """
    by_hash = {file.sha256: file.path for file in reversed(gone) if file.size}
    found = {file.path: by_hash.pop(file.sha256) for file in come if file.sha256 in by_hash}
    gone = [file for file in gone if file.path not in found.values()][:_MOST_READ]
    come = [file for file in come if file.path not in found][:_MOST_READ]
    pairs = [(old, new) for old, new in product(gone, come) if old.suffix == new.suffix]
    files = {file.sha256: file for pair in pairs for file in pair}
    words = dict(zip(files, map(words_of, samples([*files.values()])), strict=True))
    scored = [(_score(old, new, words[old.sha256], words[new.sha256]), new.path, old.path) for old, new in pairs]
    for score, new_path, old_path in sorted(scored, reverse=True):
        if score and new_path not in found and old_path not in found.values():
            found[new_path] = old_path
    return found


def _score(old: File, new: File, before: Features, after: Features) -> float:
    named_alike = _VERSION.sub("", old.name.lower()) == _VERSION.sub("", new.name.lower())
    if not (before and after):
        return float(named_alike)
    shared = 2 * len(before & after) / (len(before) + len(after))
    return shared + named_alike if shared >= (_LEAST_SHARED_WITH_THE_NAME if named_alike else _LEAST_SHARED) else 0
