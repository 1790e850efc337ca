"""Waits for a command while its signals, terminal and exit status stay its own."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import subprocess
import sys
from typing import NoReturn

_FROM_KEYS = {signal.SIGINT, signal.SIGQUIT, signal.SIGWINCH}
"""The signals that a terminal sends to the whole job, and so to the command as well."""
_PASSED_ON = {*_FROM_KEYS, signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM}
_AWAITED = {*_PASSED_ON, signal.SIGCHLD}
_PR_SET_PDEATHSIG = 1


def run_in_our_place(command: list[str]) -> int:
    """Run a command in this process's group and with its open files. Return its exit code, or minus its signal.

    Signals stay blocked afterwards, so that a late one cannot replace the command's status.
    """
    # Were this signal ignored, the command's status would be thrown away.
    signal.signal(signal.SIGCHLD, lambda *_: None)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)

    def prepare() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if sys.platform == "linux":
            # SIGKILL cannot be passed on, so the kernel is asked to send it when this process dies.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    process = subprocess.Popen(command, close_fds=False, preexec_fn=prepare)
    while (status := process.poll()) is None:
        number, is_from_terminal = _next_signal()
        if number in _PASSED_ON and not (number in _FROM_KEYS and is_from_terminal):
            process.send_signal(number)
    return status


def _next_signal() -> tuple[int, bool]:
    """Wait for a signal, and say whether a terminal sent it rather than a process."""
    if sys.platform == "linux":
        received = signal.sigwaitinfo(_AWAITED)
        return received.si_signo, received.si_code > 0
    # macOS does not name the sender.
    return signal.sigwait(_AWAITED), os.isatty(0)


def end_as(status: int) -> NoReturn:
    """Exit with the command's code, or die of its signal, which a shell tells apart."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-status])
        os.kill(os.getpid(), -status)
    # The first process of a container outlives its own signals.
    sys.exit(128 - status if status < 0 else status)
