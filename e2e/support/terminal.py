"""`hitl` on a real pseudo-terminal, with a home folder of its own."""

import os
import pty
import re
import select
import subprocess
import sys
import time

from e2e.support.harness import PATIENCE

# A terminal that the program controls, as a shell gives it: hidden input and Ctrl-C need that.
# A test run that was started in the background hands down an ignored SIGINT.
IN_TERMINAL = (
    "import os, signal; os.login_tty(os.dup(0)); signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from gateway.cli import main; main()"
)


class Terminal:
    def __init__(self, folder, home, *args, python=sys.executable):
        self.fd, theirs = pty.openpty()
        self.screen, self._read_to = "", 0
        env = {**os.environ, "HOME": str(home), "XDG_DATA_HOME": str(home / "data")}
        command = [python, "-P", "-c", IN_TERMINAL, *args]
        self.process = subprocess.Popen(command, cwd=folder, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)

    def see(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (found := re.compile(pattern).search(self.screen, self._read_to)):
            assert select.select([self.fd], [], [], max(0, deadline - time.monotonic()))[0], self.screen
            self.screen += os.read(self.fd, 65536).decode(errors="replace")
        self._read_to = found.end()
        return found[0]

    def answer(self, question, typed=""):
        self.see(f"{question}.*: ")
        os.write(self.fd, f"{typed}\n".encode())

    def decline_the_rest(self):
        self.answer("as a service", "n")
        self.answer("Claude Code", "n")
        self.see("hitl request --help")
        assert self.process.wait(PATIENCE) == 0 and "Traceback" not in self.screen
