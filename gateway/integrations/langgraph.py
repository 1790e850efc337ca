"""LangGraph: an `interrupt()` whose value has a `gate` asks people, and returns their decision.

The interrupts of LangChain's human-in-the-loop middleware ask people too, each about a tool call.
"""

from __future__ import annotations

import asyncio
import hashlib
import os
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError, missing_extra, translated
from gateway.integrations.tool_calls.langchain_interrupts import answer_to, calls_in
from gateway.integrations.tool_calls.pauses import Approvals
from gateway.presentation.results import Gate, Permit, Result
from gateway.store.files import Busy, lock_folder
from gateway.text import suggestion

try:
    from langgraph.types import Command, Interrupt, StateSnapshot
except ModuleNotFoundError as error:
    raise missing_extra("langgraph") from error

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.pregel import Pregel

__all__ = ["Decision", "Progress", "aadvance", "advance"]

_KEYS = ("gate", "phase", "title", "summary", "files", "artifacts", "reveal", "fields", "refs", "requested_by")
_TO_TAKE = ("approved", "changes_requested")
_FINAL = (*_TO_TAKE, "rejected", "expired", "withdrawn", "dismissed")


class Decision(TypedDict):
    """What `interrupt()` returns. It is plain data, so any checkpointer can keep it."""

    approved: bool
    status: str
    comment: str | None
    values: dict[str, Any]
    artifact_comments: list[dict[str, str]]
    decided_by: list[str]
    gate: str
    round: int | None
    digest: str
    artifacts: dict[str, str]
    """The SHA-256 of each file that the round was about, by path."""


@dataclass(frozen=True, kw_only=True)
class Progress:
    done: bool
    values: Any
    """The graph's state."""
    waiting: tuple[Result, ...]
    """One for each gate that holds the graph up."""
    interrupts: tuple[Interrupt, ...]
    """Those that are about no gate and no tool call, which are yours to resume."""
    calls: tuple[Permit, ...] = ()
    """One for each tool call that holds the graph up."""


def advance(
    graph: Pregel[Any, Any, Any, Any],
    input: Any,
    config: RunnableConfig,
    *,
    client: Client,
    engagement: str,
    context: Any = None,
    lock_dir: str | os.PathLike[str] | None = None,
) -> Progress:
    """Run the thread as far as people's decisions allow. `input` is used only if the thread has not started."""
    thread = _Thread(client, engagement, config, input)
    with lock_folder(thread.lock(lock_dir), timeout=float("inf")):
        while not isinstance(step := thread.step(graph.get_state(config)), Progress):
            with thread.approvals.resuming():
                graph.invoke(step, config, context=context, durability="sync")
        return step


async def aadvance(
    graph: Pregel[Any, Any, Any, Any],
    input: Any,
    config: RunnableConfig,
    *,
    client: Client,
    engagement: str,
    context: Any = None,
    lock_dir: str | os.PathLike[str] | None = None,
) -> Progress:
    """`advance` for a graph with async nodes or an async checkpointer."""
    thread = _Thread(client, engagement, config, input)
    lock = thread.lock(lock_dir)
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(lock_folder(lock, timeout=0))
                break
            except Busy:
                await asyncio.sleep(0.05)
        while not isinstance(step := await asyncio.to_thread(thread.step, await graph.aget_state(config)), Progress):
            with thread.approvals.resuming():
                await graph.ainvoke(step, config, context=context, durability="sync")
        return step


class _Thread:
    """It keeps nothing of its own: the checkpoint says what is asked, and a gate's `refs` say whom it answers."""

    def __init__(self, client: Client, engagement: str, config: RunnableConfig, input: Any) -> None:
        configurable = config.get("configurable", {})
        if configurable.get("thread_id") is None or configurable.get("checkpoint_id"):
            cure = 'Pass {"configurable": {"thread_id": "..."}}.'
            raise GatewayError("The config needs a `thread_id`, and no `checkpoint_id`.", cure)
        self.client, self.engagement, self.input = client, engagement, input
        self.id = str(configurable["thread_id"])
        self.approvals = Approvals(client, engagement, {"thread_id": self.id})
        self.ran = False

    def lock(self, lock_dir: str | os.PathLike[str] | None) -> Path:
        name = hashlib.sha256(ascii((self.engagement, self.id)).encode()).hexdigest()[:32]
        path = Path(lock_dir or tempfile.gettempdir()) / f"hitl-thread-{name}"
        with translated():
            path.mkdir(parents=True, exist_ok=True)
        return path

    def step(self, state: StateSnapshot) -> Any:
        """What to invoke the graph with, or the `Progress` if it can go no further."""
        first, self.ran = not self.ran, True
        if first and state.created_at is None:
            return self.input
        if first and state.tasks and not state.interrupts:
            return None  # A crash, or an error in a node, left it between two gates.
        by_gate: dict[str, list[Interrupt]] = {}
        others: list[Interrupt] = []
        decisions: dict[str, Mapping[str, Any]] = {}
        calls: list[Permit] = []
        for interrupt in state.interrupts:
            if isinstance(interrupt.value, Mapping) and "gate" in interrupt.value:
                by_gate.setdefault(str(interrupt.value["gate"]), []).append(interrupt)
            elif paused := calls_in(interrupt.id, interrupt.value):
                undecided, refusals = self.approvals.ask(paused)
                calls += undecided
                if not undecided:
                    decisions[interrupt.id] = answer_to(interrupt.value, refusals)
            else:
                others.append(interrupt)
        waiting = []
        for gate, interrupts in by_gate.items():
            result, heard = self._take(self._ask(gate, interrupts), interrupts)
            if heard:
                decisions[result.gate.refs["interrupt_id"]] = _decision(result.gate)
            else:
                waiting.append(result)
        if decisions:
            return Command(resume=decisions)
        return Progress(
            done=not state.tasks,
            values=state.values,
            waiting=tuple(waiting),
            interrupts=tuple(others),
            calls=tuple(calls),
        )

    def _take(self, result: Result, interrupts: list[Interrupt]) -> tuple[Result, bool]:
        """The gate as it stands afterwards, and whether that is a decision for the graph."""
        if (asking := _asker(result.gate, interrupts)) is None:
            return result, False
        if result.gate.status in _TO_TAKE and not _approves_other_bytes(result.gate, asking):
            # The key gets it again after a crash: only the checkpoint knows whether the graph has heard.
            gate, key = result.gate, f"langgraph-{asking.id}"
            result = self.client.resume(self.engagement, gate.gate, key=key, attempt=gate.attempt, digest=gate.digest)
        if result.next == "already_taken" or _approves_other_bytes(result.gate, asking):
            return self._request(result.gate.gate, asking, result.gate.round or 0), False
        final = result.next == "proceed" if result.gate.status == "approved" else result.gate.status in _FINAL
        return result, final and _asker(result.gate, interrupts) is asking

    def _ask(self, gate: str, interrupts: list[Interrupt]) -> Result:
        """A gate asks one thing at a time, so interrupts that share one take turns."""
        last_round = 0
        try:
            result = self.client.check(self.engagement, gate)
        except GatewayError as error:
            if error.kind != "not_found":
                raise
        else:
            now = result.gate
            in_use = now.halted and not now.taken and now.status in ("pending", *_TO_TAKE)
            if _asker(now, interrupts) or (in_use and now.refs.get("thread_id", self.id) != self.id):
                return result
            last_round = now.round or 0
        return self._request(gate, interrupts[0], last_round)

    def _request(self, gate: str, asking: Interrupt, last_round: int) -> Result:
        if unknown := next((key for key in asking.value if key not in _KEYS), None):
            message = f"The interrupt for gate `{gate}` has the key `{unknown}`, which no reviewer would see."
            raise GatewayError(message, suggestion(str(unknown), _KEYS, "keys"))
        # Left out, these would be inherited from the gate's previous request. A phase may have its own.
        blank = {} if "phase" in asking.value else {"title": "", "summary": "", "artifacts": [], "fields": []}
        refs = {**(asking.value.get("refs") or {}), "thread_id": self.id, "interrupt_id": asking.id}
        ask: dict[str, Any] = {**blank, **asking.value, "gate": gate, "refs": refs}
        return self.client.request(self.engagement, **ask, attempt=f"{last_round + 1}-{asking.id[:12]}")


def _asker(gate: Gate, interrupts: list[Interrupt]) -> Interrupt | None:
    # A halt that was lifted before anyone was asked leaves its refs behind.
    asked = gate.refs.get("interrupt_id") if gate.asked or gate.halted else None
    return next((interrupt for interrupt in interrupts if interrupt.id == asked), None)


def _approves_other_bytes(gate: Gate, asking: Interrupt) -> bool:
    """As when someone edited a file in the engagement, while the graph still holds its own text."""
    approved = {artifact.path: artifact.sha256 for artifact in gate.artifacts}
    return gate.status == "approved" and any(
        approved.get(path) != hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
        for path, content in (asking.value.get("files") or {}).items()
        if isinstance(content, str | bytes)
    )


def _decision(gate: Gate) -> Decision:
    return Decision(
        approved=gate.status == "approved",
        status=gate.status,
        comment=gate.comment,
        values=gate.values,
        artifact_comments=[asdict(note) for note in gate.artifact_comments],
        decided_by=list(gate.decided_by),
        gate=gate.gate,
        round=gate.round,
        digest=gate.digest,
        artifacts={artifact.path: artifact.sha256 for artifact in gate.artifacts},
    )
