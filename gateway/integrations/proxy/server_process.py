"""The server, as a child process."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from gateway.errors import HitlError
from gateway.integrations.proxy.line_writer import LineWriter

_SECONDS_TO_FINISH, _SECONDS_TO_OBEY = 2.0, 1.0


class ServerProcess:
    """A server in a process group of its own, so that a launcher such as npx leaves nothing behind."""

    def __init__(self, command: Sequence[str], on_end: Callable[[], None]) -> None:
        """`on_end` is called once the server has exited, or takes no more input."""
        environment = {name: value for name, value in os.environ.items() if name != "HITL_TOKEN"}
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
            )
        except OSError as error:
            cure = "After `--`, give the command that starts the MCP server."
            raise HitlError(f"`{command[0]}` did not start: {error.strerror}.", cure) from None
        assert self._process.stdin
        self._input = LineWriter(self._process.stdin, on_end)
        threading.Thread(target=self._watch, args=[on_end], daemon=True).start()

    def send(self, line: bytes) -> None:
        self._input.send(line)

    def lines(self) -> Iterator[bytes]:
        assert self._process.stdout
        return iter(self._process.stdout)

    def stop(self) -> int:
        """Close the server's input, then terminate it, then kill it. Return its status if it needed only the first."""
        self._input.close(0)
        status = 0
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(_SECONDS_TO_FINISH)
        self.signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_OBEY)
        self.signal(signal.SIGKILL)
        return status if status >= 0 else 128 - status

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def _watch(self, on_end: Callable[[], None]) -> None:
        self._process.wait()
        on_end()
