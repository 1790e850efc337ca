"""What an agent waits for: the hook before a tool call, and `hitl follow` after a decision."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from e2e.bench.clients import now
from e2e.bench.figures import against
from gateway.integrations.claude_code import SETTINGS
from tests.support.world import Project

HITL = str(Path(sys.executable).with_name("hitl"))
_CALL = {"tool_name": "Bash", "tool_input": {"command": "cd src && make test 2>&1 | tail -20; git status"}}


def hook_figures(scratch, samples):
    """Each is started by a shell, as Claude Code starts a hook."""
    root = Project(scratch / "hooked").root
    subprocess.run([HITL, "install", "claude-code", "--gate", "Bash(git push*)"], cwd=root, capture_output=True)
    (installed,) = json.loads((root / SETTINGS).read_text())["hooks"]["PreToolUse"][0]["hooks"]
    lines, times = {"hook": installed["command"], "bare": f"'{sys.executable}' -c pass"}, defaultdict(list)
    for _ in range(samples + 1):
        for name, line in lines.items():
            started = now()
            done = subprocess.run(line, shell=True, cwd=root, input=json.dumps(_CALL).encode(), capture_output=True)
            times[name].append(now() - started)
            assert (done.returncode, done.stdout) == (0, b""), done
    what = "Claude Code's hook on a call that is not gated"
    yield against(what, times["hook"][1:], "`python -c pass`", times["bare"][1:], 2)


def follow_figures(fleet, ask, batches, scratch):
    """`ask` halts some engagements, and gives their links and forms. The command says that it has started."""
    token = fleet.hitl("token", "create", "follower", "--engagement", "*").stdout.strip()
    for where, options in (("on local files", []), ("with `--url`", ["--url", fleet.url])):
        command = [HITL, "follow", "--run", 'echo "$HITL_ENGAGEMENT"', "--state", scratch / where, *options]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        times = defaultdict(list)
        with subprocess.Popen(command, cwd=fleet.root, env={**os.environ, "HITL_TOKEN": token}, **output) as follower:
            try:
                for _ in range(batches):
                    _sample(fleet, ask(), follower.stdout, times)
            finally:
                follower.terminate()
        what = f"Decision → `follow` has started its command, {where}"
        yield against(what, times["follow"], "until the board shows it", times["board"], 2)


def _sample(fleet, forms, started, times):
    for number, (slug, (link, form)) in enumerate(zip(fleet.fresh, forms, strict=True)):
        sent = now()
        fleet.reviewer.post(link, form)
        # It first catches up with the decisions of earlier rows.
        while (line := started.readline()) != f"{slug}\n":
            assert line, "the follower has ended"
        times["follow"].append(now() - sent)
        times["board"].append(fleet.board.shows(fleet.halted + len(forms) - number - 1) - sent)
        time.sleep(0.3)
        fleet.board.wait_for_rest()
