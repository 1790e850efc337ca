import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

COUNT_INTERRUPTS = """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR1])
print("ready", os.tcgetpgrp(0) == os.getpgrp(), flush=True)
signal.sigwait([signal.SIGINT])
# The gateway's process passes this on after any second interrupt.
os.kill(os.getppid(), signal.SIGUSR1)
signal.sigwait([signal.SIGUSR1])
sys.exit(20 + len(signal.sigpending()))
"""


@contextmanager
def running(shop, *command, before=(), **options):
    """Starts an approved command."""
    words = ["run", "shop", "--id", "d-1", "--title", "Deploy", "--summary", "It is due.", "--", *command]
    assert shop.hitl(*words).returncode == 10
    shop.decide_all()
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **options}
    with subprocess.Popen([*before, sys.executable, "-m", "gateway", *words], cwd=shop.root, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def outcome(shop):
    (call,) = shop.client.calls("shop").calls
    return call.outcome, call.outcome_detail


@pytest.mark.parametrize(
    ("script", "status", "reported"),
    [
        ("true", 0, ("succeeded", None)),
        ("exit 3", 3, ("failed", "Exit status 3.")),
        ("kill -PIPE $$", -signal.SIGPIPE, ("failed", "Signal 13 ended it.")),
        ("kill -KILL $$", -signal.SIGKILL, ("failed", "Signal 9 ended it.")),
    ],
)
def test_it_ends_as_the_command_does_and_reports_that(shop, script, status, reported):
    with running(shop, "sh", "-c", script) as process:
        assert process.wait() == status
    assert outcome(shop) == reported
    request = shop.round("shop", shop.client.calls("shop").calls[0].gate).request
    assert (request.title, request.summary, request.accepts_edits) == ("Deploy", "It is due.", False)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_reaches_the_command(shop, number):
    script = f"import signal, sys; signal.signal({number}, lambda *_: sys.exit(7)); print(flush=True); input()"
    with running(shop, sys.executable, "-c", script) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait() == 7
    assert outcome(shop) == ("failed", "Exit status 7.")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux ends a child with its parent.")
def test_a_kill_ends_the_command_too(shop):
    with running(shop, "sh", "-c", "echo; exec cat") as process:
        process.stdout.readline()
        process.kill()
        assert process.stdout.read() == b""
    assert outcome(shop) == ("unknown", None)


@pytest.mark.skipif(sys.platform != "linux", reason="It needs setsid.")
def test_the_command_has_the_terminal_and_hears_ctrl_c_once(shop):
    keyboard, terminal = pty.openpty()
    with running(shop, sys.executable, "-c", COUNT_INTERRUPTS, before=["setsid", "--ctty"], stdin=terminal) as process:
        assert process.stdout.readline() == b"ready True\n"
        os.write(keyboard, b"\x03")
        assert process.wait() == 20
    os.close(keyboard)
    os.close(terminal)


def test_the_command_inherits_open_files(shop):
    reading, writing = os.pipe()
    with running(shop, sys.executable, "-c", f"import os; os.write({writing}, b'x')", pass_fds=[writing]) as process:
        assert process.wait() == 0 and os.read(reading, 1) == b"x"
    os.close(reading)
    os.close(writing)


def test_a_command_that_does_not_start_has_failed(shop):
    (shop.root / "deploy").write_text("echo no interpreter\n")
    (shop.root / "deploy").chmod(0o755)
    with running(shop, "./deploy") as process:
        assert process.wait() == 1
    assert outcome(shop) == ("failed", "It did not start.")
