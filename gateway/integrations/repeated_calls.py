"""Ids for the calls of a model that retries, and whose own ids are new each time.

An id is made of the call itself and of how often that call has ended. So a retry finds the same request, also from
another process, and once an outcome is delivered the same call is a new request.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from gateway.core.request.arguments import canonical_text
from gateway.presentation.results import Permit
from gateway.store.files import lock_folder, make_dirs, write_atomic

Found = TypeVar("Found", bound=Permit | None)
UNDECIDED = ("wait", "repair")


class RepeatedCall:
    """The requests of one call. `memory` is a folder in which delivered outcomes are counted."""

    def __init__(self, memory: Path, prefix: str, identity: Sequence[object]) -> None:
        # The parts are joined here, so that the limits on a call's size and depth apply to each and not to their sum.
        text = f"[{','.join(map(canonical_text, identity))}]"
        name = hashlib.sha256(text.encode()).hexdigest()[:24]
        self._folder, self._stem = memory / name, f"{prefix}-{name}"

    def next_outcome(self, permit_for: Callable[[str], Found]) -> Found:
        """Return the first request whose outcome has not been delivered, and count it if it has one.

        `permit_for` gets each id in turn, in one thread or process at a time. If it raises, nothing is counted.
        """
        make_dirs(self._folder, mode=0o700)
        with lock_folder(self._folder, timeout=30):
            ended = self._read_count()
            # A count that cannot be kept has to fail here, before an approval is taken.
            self._write_count(ended)
            while (permit := permit_for(f"{self._stem}-{ended + 1}")) is not None and permit.next not in UNDECIDED:
                ended += 1
                with suppress(OSError):
                    self._write_count(ended)
                if permit.next != "already_taken":
                    break
            return permit

    def _read_count(self) -> int:
        """Losing the count repeats a refusal at worst, since the gateway knows which approvals were taken."""
        try:
            return int((self._folder / "ended").read_bytes())
        except (FileNotFoundError, ValueError):
            return 0

    def _write_count(self, ended: int) -> None:
        write_atomic(self._folder / "ended", b"%d\n" % ended)
