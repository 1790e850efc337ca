"""What the board last showed of each engagement, in `summaries/<engagement>`. Any of it may be deleted at will."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from gateway.store.engagement.hashes import mark_of

FOLDER = "summaries"
_SEAL_BYTES = 32


class SummaryFiles:
    """A file starts with a hash of its content, its name, the records' copies and `basis`, which is all else that
    the content depends on. One that is torn, damaged, out of date or from elsewhere therefore reads as none.
    """

    def __init__(self, state_dir: Path) -> None:
        self._folder, self._records = f"{state_dir}/{FOLDER}", f"{state_dir}/records"

    def get(self, slug: str, basis: bytes) -> bytes | None:
        try:
            fd = os.open(f"{self._folder}/{slug}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                data = os.read(fd, os.fstat(fd).st_size)
            finally:
                os.close(fd)
        except OSError:
            return None
        content = data[_SEAL_BYTES:]
        return content if data[:_SEAL_BYTES] == self._seal(slug, basis, content) else None

    def put(self, slug: str, basis: bytes, content: bytes) -> None:
        """With no sync, and no temp file that `hitl forget` would have to find. Raises `OSError`."""
        if self.get(slug, basis) == content:
            return
        with suppress(FileExistsError):
            os.mkdir(self._folder, 0o700)
        self.discard(slug)
        with open(os.open(f"{self._folder}/{slug}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(self._seal(slug, basis, content) + content)

    def discard(self, slug: str) -> None:
        with suppress(OSError):
            os.unlink(f"{self._folder}/{slug}")

    def keep_only(self, slugs: Collection[str]) -> None:
        with suppress(OSError):
            for slug in set(os.listdir(self._folder)).difference(slugs):
                self.discard(slug)

    def _seal(self, slug: str, basis: bytes, content: bytes) -> bytes:
        try:
            copies = mark_of(os.stat(f"{self._records}/{slug}"))
        except OSError:
            copies = ()
        return hashlib.sha256(basis + ascii((slug, copies)).encode() + content).digest()
