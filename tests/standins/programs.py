"""Real servers that tests start on loopback.

One is found on PATH or in .tools/bin. Without it the test is skipped, or fails when CI is set.
"""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.standins.server import wait_until
from tests.support import web

TOOLS = Path(__file__).parents[2] / ".tools" / "bin"


def free_address():
    """These programs don't say which port they were given for port 0."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Program:
    name = health = ""

    def arguments(self, folder):
        raise NotImplementedError

    def __enter__(self):
        program = shutil.which(self.name) or shutil.which(self.name, path=TOOLS)
        if not program:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{self.name} is neither on PATH nor in .tools/bin")
        self.host, self._folder = free_address(), tempfile.TemporaryDirectory()
        command = [program, *self.arguments(Path(self._folder.name))]
        self._process = subprocess.Popen(command, env={}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            wait_until(self._is_up, what=f"{self.name} to start")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    def get(self, path):
        return web.get(f"http://{self.host}/{path}")

    def _is_up(self):
        assert self._process.poll() is None, f"{self.name} ended at once"
        try:
            return self.get(self.health).is_success
        except httpx.TransportError:
            return False
