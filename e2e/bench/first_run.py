"""Times a new user's way from nothing installed to an approval on a phone-sized page.

python -m e2e.bench.first_run [EXTRAS]      # needs uv on the PATH, and a package index
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from e2e.support.browser import PHONE, launch
from e2e.support.terminal import Terminal

CHECKOUT = Path(__file__).parents[2]
THINKING = 2


class Laps:
    def __init__(self):
        self._wall, self._cpu = time.monotonic(), 0.0

    def __call__(self, what, cpu):
        """`cpu` is the total so far."""
        print(f"{what:<44}{time.monotonic() - self._wall:6.1f} s  {cpu - self._cpu:5.1f} s of CPU", flush=True)
        self._wall, self._cpu = time.monotonic(), cpu


def main(extras="all"):
    with tempfile.TemporaryDirectory() as temp, sync_playwright() as playwright:
        top = Path(temp)
        page = launch(playwright).new_context(**PHONE).new_page()
        (top / "gates").mkdir()
        print(f"Extras: {extras or 'none'}. Load average: {os.getloadavg()[0]:.1f}")
        places = {f"UV_{name}_DIR": str(top / name.lower()) for name in ("CACHE", "TOOL", "TOOL_BIN")}
        command = ["uv", "tool", "install", "-q", "--python", sys.executable, f".[{extras}]" if extras else "."]
        lap, before = Laps(), sum(os.times()[2:4])
        subprocess.run(command, cwd=CHECKOUT, env=os.environ | places, check=True)
        lap("Install, with an empty cache", installing := sum(os.times()[2:4]) - before)

        python = top / "tool/hitl-gateway/bin/python"
        user = Terminal(top / "gates", top / "home", "setup", "--listen", "127.0.0.1:0", python=python)

        def spent():
            return installing + sum(psutil.Process(user.process.pid).cpu_times()[:4])

        try:
            user.see("Your name")
            lap("`hitl setup`, to its first question", spent())
            for question in ("", "Your channel", "address for links", "Send a test request"):
                user.see(f"{question}.*: ")
                time.sleep(THINKING)
                os.write(user.fd, b"\n")
            lap(f"Four answers, of {THINKING} s each", spent())
            link = user.see(r"http://\S+/r/\w{22}")
            lap("The last answer, to the test request's link", spent())
            page.goto(link)
            page.get_by_role("button", name="Approve").first.click()
            page.get_by_text("You approved").first.wait_for()
            lap("Opening the page, and approving", spent())
            user.decline_the_rest()
        finally:
            user.process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
