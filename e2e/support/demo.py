"""A real `hitl demo` process."""

import os
import re
import signal
import sys
from contextlib import contextmanager

from e2e.support.harness import PATIENCE, until
from tests.support import processes, web


class Demo:
    def __init__(self, home, process):
        self.home, self.process = home, process

    @property
    def output(self):
        return (self.home / "out").read_text()

    def says(self, words):
        until(lambda: words in " ".join(self.output.split()) or self.process.poll() is not None, repr(words))
        assert words in " ".join(self.output.split()), (self.home / "err").read_text()

    def read(self, slug, name):
        return (self.home / re.search(r"Sample files: +(.*)", self.output)[1] / "engagements" / slug / name).read_text()

    def link(self, words):
        """From the message that has these words."""
        pattern = rf"--- Message for [^\n]*\n(?:(?!-{{20}}).)*?{re.escape(words)}.*?(http://\S+/r/\w+)"
        return until(lambda: re.search(pattern, self.output, re.DOTALL), f"a message with {words!r}")[1]

    def answer(self, link, decision, comment="", **more):
        page = web.get(link).text
        hidden = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page)
        form = {**dict(hidden), "decision": decision, "comment": comment, **more}
        assert web.post(link, data=form).status_code == 303

    def end(self, how=signal.SIGINT):
        os.killpg(self.process.pid, how)
        return self.process.wait(PATIENCE)


@contextmanager
def demo(home, *args, ready="Ctrl-C ends the demo", env=None):
    (home / "tmp").mkdir(exist_ok=True)
    (home / "hitl.yaml").write_text("these: are not for the demo")
    environment = {**os.environ, "TMPDIR": str(home / "tmp"), "HITL_CONFIG": str(home / "hitl.yaml"), **(env or {})}
    with open(home / "out", "w") as out, open(home / "err", "w") as err:
        command = [sys.executable, "-m", "gateway", "demo", *args]
        process = processes.start(
            command, processes.GATEWAY, cwd=home, env=environment, stdout=out, stderr=err, start_new_session=True
        )
    running = Demo(home, process)
    try:
        running.says(ready)
        yield running
    finally:
        process.kill()
        process.wait()
        print(running.output, (home / "err").read_text())
