"""Joining a session to this process's standard streams and to its server, until either side goes."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from gateway.integrations.proxy.approvals import Approvals
from gateway.integrations.proxy.client_lines import lines_of
from gateway.integrations.proxy.line_writer import LineWriter
from gateway.integrations.proxy.server_process import ServerProcess
from gateway.integrations.proxy.session import Session

_SECONDS_TO_DRAIN = 2.0


def serve(command: Sequence[str], approvals: Approvals, passed: Sequence[str], hold: float) -> int:
    """Relay until the client goes, the server ends or a signal comes. Return the exit status."""
    # Unlike an event, this queue is safe to use in a signal handler.
    endings: SimpleQueue[None] = SimpleQueue()
    end = partial(endings.put, None)
    server = ServerProcess(command, on_end=end)
    client = LineWriter(open(1, "wb", closefd=False), on_end=end)  # noqa: SIM115
    session = Session(approvals, passed, hold, server.send, client.send)

    def on_signal(_number: int, _frame: object) -> None:
        server.signal(signal.SIGTERM)
        end()

    def from_server(line: bytes) -> None:
        session.from_server(line)
        # The server waits for a slow client, as it would without the proxy.
        client.wait_until_written()

    def relay(lines: Iterable[bytes], handle: Callable[[bytes], None]) -> None:
        try:
            with suppress(OSError):
                for line in lines:
                    handle(line)
        finally:
            session.close()
            end()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, on_signal)
    # Python cannot shut down while a thread reads `sys.stdin`, so the input is opened again.
    _in_background(lambda: relay(lines_of(open(0, "rb", closefd=False)), session.from_client))  # noqa: SIM115
    reading_server = _in_background(lambda: relay(server.lines(), from_server))

    endings.get()
    session.close()
    status = server.stop()
    reading_server.join(_SECONDS_TO_DRAIN)
    client.close(_SECONDS_TO_DRAIN)
    session.finish(_SECONDS_TO_DRAIN)
    return status


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
