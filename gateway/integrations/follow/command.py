"""Starting the user's command. What people wrote reaches it as data, never as part of its command line."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_VARIABLES = {
    "HITL_ENGAGEMENT": "engagement",
    "HITL_GATE": "gate",
    "HITL_NEXT": "next",
    "HITL_ROUND": "round",
    "HITL_EVENT": "event",
    "HITL_CALL_ID": "id",
}


class Command:
    def __init__(self, line: str) -> None:
        self._line, self._lock = line, threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self.stopped = False

    def run(self, facts: Mapping[str, Any], lock: int) -> str | None:
        """How it failed, or None. The command inherits the descriptor `lock`."""
        variables = {name: str(facts.get(key) or "") for name, key in _VARIABLES.items()}
        with self._lock:
            if self.stopped:
                return "was not started"
            process = subprocess.Popen(
                self._line,
                shell=True,
                stdin=subprocess.PIPE,
                env={**os.environ, **variables},
                pass_fds=[lock],
                start_new_session=True,
            )
            self._running.add(process)
        process.communicate(json.dumps(facts).encode() + b"\n")
        with self._lock:
            self._running.discard(process)
        code = process.returncode
        return None if code == 0 else f"exited {code}" if code > 0 else f"was ended by signal {-code}"

    def stop(self, how: signal.Signals) -> None:
        """Signals each run with all that it started, and starts no more."""
        with self._lock:
            self.stopped = True
            for process in self._running:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, how)
