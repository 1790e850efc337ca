"""Where a command on the orchestrator's side keeps its notes. It may not be able to write to the state folder."""

from __future__ import annotations

import os
from pathlib import Path


def user_state(name: str) -> Path:
    named = os.environ.get("XDG_STATE_HOME", "")
    return Path(named if os.path.isabs(named) else os.path.expanduser("~/.local/state"), "hitl-gateway", name)
