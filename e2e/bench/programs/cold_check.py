"""The work of one `hitl check` in a new process, without the start-up that would hide how it grows.

python -m e2e.bench.programs.cold_check PROJECT SLUG time|memory prints its seconds, or its peak of allocated bytes.
"""

import sys
import time
import tracemalloc
from pathlib import Path

from gateway.cli.options import load
from gateway.presentation.results import to_json
from gateway.services.orchestrator.check import check

if __name__ == "__main__":
    project, slug, what = sys.argv[1:]
    settings = load(None, Path(project))
    if what == "memory":
        tracemalloc.start()
    started = time.perf_counter()
    report = check(settings, slug)
    print(tracemalloc.get_traced_memory()[1] if what == "memory" else time.perf_counter() - started)
    assert not to_json(report)["problems"], to_json(report)["problems"]
