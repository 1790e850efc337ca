"""The demo's orchestrator on a job of 71 artifacts, as a program that can be frozen at a chosen moment.

    python -m e2e.support.continuity_job PROJECT [EVENT PATH]

It freezes when the audit event EVENT is about to touch a path that ends in PATH, so that a test can kill it there.
"""

import os
import signal
import sys
from pathlib import Path

from gateway.cli.options import load
from gateway.demo.orchestrator import Orchestrator, Work
from gateway.services.orchestrator.wait import wait

SLUG = "acme"
COUNTS = {"discovery": 12, "design": 20, "build": 30, "review": 8, "release": 1}
GATES = {"design": "design-signoff", "review": "go-live"}


def files_of(phase, comment=None):
    return {
        f"{phase}/{n:02}.md": f"# {phase} {n}\n\n{comment or 'First draft'}\n".encode() * 50
        for n in range(COUNTS[phase])
    }


def append(path, line):
    with open(path, "a") as file:
        print(line, file=file)


def main(root, event=None, path=None):
    root = Path(root)

    def freeze():
        print("frozen", flush=True)
        signal.pause()

    def watch(name, args):
        if name == event and os.fspath(args[1]).endswith(path):
            freeze()

    def work(phase, report):
        append(root / "started.log", phase)
        if phase == "release":
            # Nothing would stop this from happening twice, other than the plan.
            append(root / "outside.log", "released")
        gate = next((gate for gate in report["gates"] if gate["gate"] == GATES.get(phase)), None)
        return Work(files=files_of(phase, gate and gate["comment"]))

    sys.addaudithook(watch)
    settings = load(None, root)
    orchestrator = Orchestrator(settings, SLUG, work, lambda text: append(root / "told.log", text))
    while (code := orchestrator.run()) == 10:
        print("waiting", flush=True)
        wait(settings, SLUG, None, None)
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
