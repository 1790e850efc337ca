"""The real `ntfy serve`, on loopback.

    with Ntfy() as ntfy:                          # a person's address: ntfy.address("dana") + "&private=yes"
        ntfy.published("dana")                    # ntfy's own JSON for each message

It is found on PATH or in .tools/bin. Without it the test is skipped, or fails when CI is set.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.standins.server import wait_until

TOOLS = Path(__file__).parents[2] / ".tools" / "bin"


class Ntfy:
    def __enter__(self):
        program = shutil.which("ntfy") or shutil.which("ntfy", path=TOOLS)
        if not program:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("ntfy is neither on PATH nor in .tools/bin")
        # ntfy doesn't say which port it was given for port 0.
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.host = f"127.0.0.1:{probe.getsockname()[1]}"
        # Empty settings, in place of any that this computer has.
        self._config = tempfile.NamedTemporaryFile(suffix=".yml")
        command = [program, "serve", "--config", self._config.name, "--listen-http", self.host]
        self._process = subprocess.Popen(command, env={}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            wait_until(self._is_up, what="ntfy to start")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        self._config.close()

    def address(self, topic):
        return f"ntfy://{self.host}/{topic}?mode=private"

    def published(self, topic):
        return [json.loads(line) for line in self._get(f"{topic}/json?poll=1").text.splitlines()]

    def _get(self, path):
        return httpx.get(f"http://{self.host}/{path}", trust_env=False, timeout=10)

    def _is_up(self):
        assert self._process.poll() is None, "ntfy serve ended at once"
        try:
            return self._get("v1/health").is_success
        except httpx.TransportError:
            return False
