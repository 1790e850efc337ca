import re
import shlex
import subprocess
import sys
from pathlib import Path

from gateway.presentation.results import to_json

PAGE = (Path(__file__).parents[2] / "docs" / "orchestrator.md").read_text()


def run_example(world):
    script = (
        f'hitl() {{ {shlex.quote(sys.executable)} -m gateway "$@"; }}\n' + re.search(r"```sh\n(.*?)```", PAGE, re.S)[1]
    )
    done = subprocess.run(["sh", "-c", script], cwd=world.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    world.sync()
    return done.stdout


def test_the_example_asks_revises_and_acts_once(world):
    assert "Halted" in run_example(world)
    assert "Still waiting" in run_example(world)
    world.answer(gate="plan-signoff", decision="request_changes", comment="Add a date")
    assert "Halted" in run_example(world)
    assert "Add a date" in world.path("acme", "plan.md").read_text()
    world.answer(gate="plan-signoff")
    assert "carry out the plan" in run_example(world)
    assert "An earlier run" in run_example(world)
    for command in re.findall(r"`hitl ((?:\w+ acme|schema \w+|status)[^`]*)`", PAGE):
        assert world.hitl(*command.split()).returncode == 0, command


def test_every_key_of_the_json_is_described(world):
    world.sync(world.add())
    data = to_json(world.check())
    section = PAGE.partition("## The JSON of check")[2].partition("\n## ")[0]
    assert {*data, *data["gates"][0], *data["phases"][0]} <= set(re.findall(r"`(\w+)`", section))
