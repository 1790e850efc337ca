"""Starts `python -m ...` and `python -c ...` as forks of an interpreter that has already done the slow imports.

A fork is a real process, with its own signals, locks and exit code. Whatever a fork cannot be given, such as another
PYTHONPATH or a limit, is started afresh. A test of what a program imports uses `subprocess` itself.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

GATEWAY = ("tests.support.warm_gateway",)
forking = False
"""Only a test run turns it on: the benchmark times whole starts."""


def _read_at_start(env):
    return {name: value for name, value in env.items() if name == "LANG" or name.startswith(("PYTHON", "LC_"))}


_ENV = dict(os.environ)
_asking = threading.Lock()


@cache
def _fork_server(modules):
    """It ends when this process does."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-m", "tests.support.fork_server", str(theirs.fileno()), *modules]
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        process = subprocess.Popen(
            command, cwd=Path(__file__).parents[2], env=_ENV, pass_fds=[theirs.fileno()], **quiet
        )
    return ours, process


class _Fork:
    """As much of `subprocess.Popen` as the tests use."""

    returncode = None

    def __init__(self, command, imported, cwd, env, files, new_session=False):
        self.args = command
        request = json.dumps(
            {"arguments": command[1:], "cwd": os.path.abspath(cwd), "env": dict(env), "new_session": new_session}
        )
        reading, writing = os.pipe()
        self._news = open(reading, "rb", buffering=0)  # noqa: SIM115
        with _asking:
            socket.send_fds(
                _fork_server(imported)[0], [request.encode()], [*(file.fileno() for file in files), writing]
            )
        os.close(writing)
        self.pid = int(self._news.readline())

    def wait(self, timeout=None):
        if self.returncode is None:
            news = select.poll()
            news.register(self._news, select.POLLIN)
            if not news.poll(timeout and timeout * 1000):
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._news:
                self.returncode = int(self._news.readline())
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def send_signal(self, how):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, how)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _can_fork(command, imported, env, options):
    python = command[0] == sys.executable and command[1] in ("-m", "-c")
    return forking and imported and python and not options and _read_at_start(env) == _read_at_start(_ENV)


def start(command, imported, *, cwd, env, stdout, stderr, start_new_session=False, **options):
    """As `subprocess.Popen`, writing to open files. `imported` names the modules that a fork has, or is None."""
    if not _can_fork(command, imported, env, options):
        return subprocess.Popen(
            command, cwd=cwd, env=env, stdout=stdout, stderr=stderr, start_new_session=start_new_session, **options
        )
    with open(os.devnull) as stdin:
        return _Fork([*map(str, command)], imported, cwd, env, (stdin, stdout, stderr), start_new_session)


def run(command, imported, *, cwd, env=os.environ, input=None, timeout=120, **options):
    """As `subprocess.run`, capturing the output as text."""
    if not _can_fork(command, imported, env, options):
        options = {"capture_output": True, "text": True, **options}
        return subprocess.run(command, cwd=cwd, env=env, input=input, timeout=timeout, **options)
    with ExitStack() as stack:
        stdin, *outputs = files = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
        stdin.write(input or "")
        stdin.seek(0)
        fork = _Fork([*map(str, command)], imported, cwd, env, files)
        stack.callback(fork.kill)
        code = fork.wait(timeout)
        for file in outputs:
            file.seek(0)
        return subprocess.CompletedProcess(command, code, *(file.read() for file in outputs))
