import json
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from e2e.support.continuity_job import COUNTS, GATES, SLUG, files_of
from gateway.store.files import Busy, lock_folder
from tests.support import web

COMMENT = "Name the owner of each risk"
FINAL = {phase: files_of(phase, COMMENT if phase == "design" else None) for phase in COUNTS}


class Run:
    """One job, and what each `hitl check` between its deaths claimed."""

    def __init__(self, served):
        self.served = served
        self.trusted = set()
        self.repeated, self.falsely_complete, self.answers = [], [], []

    def log(self, name):
        path = self.served.root / f"{name}.log"
        return path.read_text().splitlines() if path.exists() else []

    def intact(self, phase):
        paths = ((self.served.path(SLUG, name), data) for name, data in FINAL[phase].items())
        return sum(path.is_file() and path.read_bytes() == data for path, data in paths)

    def check(self):
        data = json.loads(self.served.hitl("check", SLUG, "--json").stdout)
        states = {phase["id"]: phase["state"] for phase in data["phases"]}
        self.trusted |= {phase for phase, state in states.items() if state == "reusable"}
        approved = {gate for gate, _, decision in self.answers if decision == "approve"}
        for phase in self.trusted:
            if self.intact(phase) != COUNTS[phase] or (phase in GATES and GATES[phase] not in approved):
                self.falsely_complete.append(phase)
        return data["next"], states

    @contextmanager
    def process(self, *freeze_at):
        """A new orchestrator, which is killed at the end of the block if it still runs."""
        before = len(self.log("started"))
        command = [sys.executable, "-m", "e2e.support.continuity_job", self.served.root, *freeze_at]
        with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()
        self.repeated += [phase for phase in self.log("started")[before:] if phase in self.trusted]

    def kill_when(self, word, *freeze_at, meanwhile=lambda: None):
        with self.process(*freeze_at) as process:
            assert process.stdout.readline().strip() == word
            meanwhile()
        assert process.returncode == -signal.SIGKILL
        return self.check()

    def answer(self, gate, round_, decision, comment=""):
        digest = self.served.wait_for(gate=gate, round_=round_)["digest"]
        form = {"round": round_, "digest": digest, "decision": decision, "comment": comment}
        assert web.post(self.served.link(gate=gate, round_=round_), data=form).status_code == 303
        self.answers.append((gate, round_, decision))

    def holds_the_lock(self):
        with pytest.raises(Busy), lock_folder(self.served.path(SLUG, ""), timeout=0.2):
            pass


def test_four_kills_repeat_nothing_and_lose_nothing(served):
    phases = {phase: {"status": "pending", "artifacts": [*FINAL[phase]]} for phase in COUNTS}
    for phase, gate in GATES.items():
        phases[phase]["gate"] = gate
    served.add(manifest=yaml.safe_dump({"phases": phases}, sort_keys=False), files={})
    served.start()
    run = Run(served)

    # While waiting for review.
    verdict, states = run.kill_when("waiting")
    assert (verdict, states["discovery"], states["design"]) == ("wait", "reusable", "waiting")
    run.answer("design-signoff", 1, "request_changes", COMMENT)

    # During a revision, with half of its files rewritten.
    verdict, states = run.kill_when("frozen", "os.rename", "design/10.md")
    assert (verdict, states["design"], run.intact("design")) == ("revise", "running", 10)
    run.kill_when("waiting")
    run.answer("design-signoff", 2, "approve")

    # Between writing artifacts and the manifest that would call them complete.
    verdict, states = run.kill_when("frozen", "os.rename", "build/29.md")
    assert (states["design"], states["build"], run.intact("build")) == ("reusable", "indeterminate", 29)
    run.kill_when("waiting")
    run.answer("go-live", 1, "approve")

    # Holding the lock: the halt is lifted, and the decision is not yet marked as taken.
    run.kill_when("frozen", "os.link", "taken/go-live.1", meanwhile=run.holds_the_lock)
    assert served.load(SLUG)["phases"]["review"]["status"] == "complete"
    assert run.log("outside") == []

    for _ in ("to the end", "once more"):
        with run.process() as process:
            assert process.wait() == 0
        assert run.check() == ("proceed", dict.fromkeys(COUNTS, "reusable"))

    events = [event for gate in GATES.values() for event in served.record(SLUG, gate)["history"]]
    votes = [(event["gate"], event["round"], event["decision"]) for event in events if event["event"] == "vote"]
    taken = {path.name for path in served.path(SLUG, "hitl/taken").iterdir()}
    assert {
        "completed phases repeated": len(run.repeated),
        "decisions lost": sum(one not in votes or f"{one[0]}.{one[1]}" not in taken for one in run.answers),
        "falsely complete": len(run.falsely_complete),
        "artifacts intact": sum(map(run.intact, COUNTS)),
        "outside effects": len(run.log("outside")),
    } == {
        "completed phases repeated": 0,
        "decisions lost": 0,
        "falsely complete": 0,
        "artifacts intact": 71,
        "outside effects": 1,
    }
    assert votes == run.answers
    assert Counter(run.log("started")) == {"discovery": 1, "design": 3, "build": 2, "review": 1, "release": 1}
    assert sum("so the run moves on" in line for line in run.log("told")) == 2
