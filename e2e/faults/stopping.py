"""SIGTERM while boards are open, answers are half sent and the provider hangs."""

import socket
import time
from contextlib import ExitStack

from e2e.faults.rig import rig_in
from e2e.support.harness import PATIENCE, until


def open_streams(rig, stack, count):
    rig.sign_in()
    cookie = "; ".join(f"{name}={value}" for name, value in rig.http.cookies.items())
    host = rig.url.removeprefix("http://")
    for _ in range(count):
        stream = send_raw(rig, stack, f"GET /events HTTP/1.1\r\nHost: {host}\r\nCookie: {cookie}\r\n\r\n")
        assert stream.recv(12) == b"HTTP/1.1 200"


def send_raw(rig, stack, text):
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", rig.url.rpartition(":")[2]), PATIENCE))
    connection.sendall(text.encode())
    return connection


def stop_with_open_streams(folder, count):
    """The seconds until the process has gone."""
    with rig_in(folder) as rig, ExitStack() as stack:
        rig.start()
        link = rig.link(rig.ask())
        open_streams(rig, stack, count)
        form = "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 99\r\n\r\ndecision=approve"
        halves = [send_raw(rig, stack, f"POST {link} HTTP/1.1\r\nHost: gateway\r\n{form}") for _ in range(2)]
        halves[0].close()
        rig.twilio.hang()
        rig.ask("second")
        until(lambda: len(rig.twilio.calls()) == 2)
        started = time.monotonic()
        rig.stop()
        seconds = time.monotonic() - started
        assert "Traceback" not in rig.log
        rig.start()
        rig.approve()
        rig.approve("second")
    return seconds
