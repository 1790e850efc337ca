"""The same pause and resume in LangGraph, with its SQLite checkpointer.

python -m e2e.bench.programs.graph DATABASE pause|resume THREAD... prints the seconds that each thread took.
"""

import sys
import time
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt


class State(TypedDict, total=False):
    artifacts: list[str]
    decision: str


def design(_):
    return {"artifacts": [f"Sample artifact {number}\n".ljust(4096, ".") for number in range(3)]}


def signoff(state):
    return {"decision": interrupt({"title": "Approve the target architecture", "artifacts": state["artifacts"]})}


def main(database, step, *threads):
    builder = StateGraph(State).add_sequence([design, signoff]).add_edge(START, "design")
    with SqliteSaver.from_conn_string(database) as saver:
        graph = builder.compile(checkpointer=saver)
        for thread in threads:
            given = {} if step == "pause" else Command(resume="approve")
            started = time.perf_counter()
            state = graph.invoke(given, {"configurable": {"thread_id": thread}})
            print(time.perf_counter() - started)
            assert "__interrupt__" in state if step == "pause" else state["decision"] == "approve"


if __name__ == "__main__":
    main(*sys.argv[1:])
