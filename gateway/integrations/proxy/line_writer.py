"""Writing to a pipe from a thread of its own, so that a side that does not read holds up nothing else."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Queue
from typing import IO


class LineWriter:
    """Writes whole lines in the order in which they were sent. `on_end` is called once the pipe is closed or broken."""

    def __init__(self, pipe: IO[bytes], on_end: Callable[[], None]) -> None:
        self._pipe, self._on_end = pipe, on_end
        self._unsent: Queue[bytes | None] = Queue()
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def send(self, line: bytes) -> None:
        self._unsent.put(line)

    def wait_until_written(self) -> None:
        self._unsent.join()

    def close(self, seconds: float) -> None:
        """Close the pipe after the lines that were sent, and wait at most this long for that."""
        self._unsent.put(None)
        self._thread.join(seconds)

    def _write(self) -> None:
        with suppress(OSError), self._pipe:
            while (line := self._unsent.get()) is not None:
                # The last line of a stream may lack its end, and must not run into a line of the proxy's own.
                self._pipe.write(line if line.endswith(b"\n") else line + b"\n")
                self._pipe.flush()
                self._unsent.task_done()
        self._on_end()
