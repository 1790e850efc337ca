"""Each piece of work by its name, with the way to kill it."""

import itertools

from e2e.faults.steps import calls, commands, gates, reviewers
from e2e.faults.steps.trials import kill_the_command, kill_the_server

WORK = {
    **{work.__name__: (kill_the_server, work) for work in (*gates.WORK, *calls.WORK, *reviewers.WORK)},
    **{work.__name__: (kill_the_command, work) for work in commands.WORK},
}


def kill_during(folder, name, steps=None):
    """How many kills there were before each kind of step. With no `steps` given, it leaves none out."""
    kill, work = WORK[name]
    return kill(folder, work, steps or itertools.count(1))
