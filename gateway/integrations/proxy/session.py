"""What the proxy does with each line, from the client or from the server."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial

from gateway.core.request.arguments import BadCall, canonical_text
from gateway.integrations.errors import GatewayError
from gateway.integrations.proxy.approvals import Approvals, HeldCall, Released, approved_arguments
from gateway.integrations.proxy.client_lines import BadLine, Cancellation, Other, RequestId, ToolCall, read_line
from gateway.integrations.proxy.messages import CallRequest, Response, not_run, protocol_error
from gateway.integrations.repeated_calls import UNDECIDED
from gateway.integrations.tool_calls.edits import edit_note
from gateway.integrations.tool_calls.pauses import refusal
from gateway.presentation.results import Permit

MOST_HELD = 100
SECONDS_OVERDUE = 10.0
"""How long after its hold a call is answered all the same, if the gateway has fallen silent."""
SECONDS_FOR_INPUT = 3600.0
_RETRY = (
    "This call has not run: it needs a person's approval, and they have been asked. Retry it later with exactly the "
    "same arguments. Do not reach the same end in another way."
)
_SILENT = "This call has not run, because the approval gateway did not answer. Retry it later with the same arguments."
_TOO_MANY = f"This call has not run, and nobody was asked, because {MOST_HELD} calls are waiting. Retry it later."


@dataclass(frozen=True)
class _Approved:
    """A call whose approval was taken."""

    request: CallRequest
    permit: Permit

    @property
    def note(self) -> str:
        """What the model is told of a reviewer's edits, if there are any."""
        approved = replace(self.permit, args_json=approved_arguments(self.permit))
        return edit_note(canonical_text(self.request.args), approved)


@dataclass(frozen=True)
class _AwaitedRepeat:
    """An approved call for which the server wants more input. The client may send it once more, under a new id."""

    call: _Approved
    request_state: str | None
    until: float

    def is_met_by(self, request: CallRequest) -> bool:
        first = self.call.request
        same_call = request.tool == first.tool and canonical_text(request.args) == canonical_text(first.args)
        return same_call and request.is_repeat and request.request_state == self.request_state


class Session:
    """One client's conversation with one server. Each held call has a thread, so that other lines go on flowing."""

    def __init__(
        self,
        approvals: Approvals,
        passed: Sequence[str],
        hold: float,
        to_server: Callable[[bytes], None],
        to_client: Callable[[bytes], None],
    ) -> None:
        """`to_server` and `to_client` must not block."""
        self._approvals, self._passed, self._hold = approvals, passed, hold
        self._to_server, self._to_client = to_server, to_client
        self._lock, self._is_open = threading.Lock(), True
        self._held: dict[RequestId, HeldCall] = {}
        self._running: dict[RequestId, _Approved] = {}
        self._relayed: set[RequestId] = set()
        """The other requests that the server has yet to answer."""
        self._repeats: list[_AwaitedRepeat] = []
        self._threads: list[threading.Thread] = []

    def from_client(self, line: bytes) -> None:
        try:
            message = read_line(line)
            with self._lock:
                if self._is_open:
                    self._route(message, line)
        except BadLine as error:
            self._to_client(protocol_error(error.request_id, error.code, str(error)))

    def from_server(self, line: bytes) -> None:
        response = Response.of(line)
        with self._lock:
            if response:
                self._relayed.discard(response.id)
                if call := self._running.pop(response.id, None):
                    line = self._answered(call, response)
            self._to_client(line)

    def close(self) -> None:
        """Let go of every held call, and hear no more from the client. The requests stay open for a retry."""
        with self._lock:
            self._is_open = False
            for call in list(self._held.values()):
                self._release(call)

    def finish(self, seconds: float) -> None:
        """Give what is on its way to the gateway some time to arrive."""
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(deadline - time.monotonic())
        if not self._is_open:
            self._start(self._approvals.report_unused).join(deadline - time.monotonic())

    def _route(self, message: ToolCall | Cancellation | Other, line: bytes) -> None:
        match message:
            case ToolCall() if not any(fnmatchcase(message.tool, pattern) for pattern in self._passed):
                self._require_unused(message.id, self._relayed)
                self._gate(message, line)
            case Cancellation() if message.of in self._held:
                self._release(self._held[message.of])
            case ToolCall(id=request_id) | Other(id=request_id) if request_id is not None:
                self._require_unused(request_id, set())
                self._relayed.add(request_id)
                self._to_server(line)
            case _:
                self._to_server(line)

    def _require_unused(self, request_id: RequestId, others: set[RequestId]) -> None:
        """Keep a gated call's id to itself, or the answer to another request could pass for the call's."""
        if request_id in self._held or request_id in self._running or request_id in others:
            raise BadLine("Its id is that of a request which has not been answered. Give each request its own id.")

    def _gate(self, message: ToolCall, line: bytes) -> None:
        try:
            request = CallRequest.of(message, line)
        except BadCall as error:
            self._to_client(not_run(message.id, f"This call did not run. {error}"))
            return
        if earlier := self._call_repeated_by(request):
            self._run(_Approved(request, earlier.permit), as_repeat=True)
        elif len(self._held) >= MOST_HELD:
            self._to_client(not_run(request.id, _TOO_MANY))
        else:
            self._held[request.id] = call = HeldCall(request)
            self._start(partial(self._wait_for_people, call))

    def _call_repeated_by(self, request: CallRequest) -> _Approved | None:
        self._repeats = [repeat for repeat in self._repeats if repeat.until > time.monotonic()]
        for index, repeat in enumerate(self._repeats):
            if repeat.is_met_by(request):
                return self._repeats.pop(index).call
        return None

    def _wait_for_people(self, call: HeldCall) -> None:
        overdue = threading.Timer(self._hold + SECONDS_OVERDUE, self._turn_away, [call, _SILENT])
        overdue.start()
        try:
            permit = self._approvals.hold(call, self._hold, partial(self._deliver, call))
            if permit.next in UNDECIDED:
                self._turn_away(call, _why_undecided(permit))
        except Released:
            pass
        except Exception as error:
            cause = f"{error}" if isinstance(error, GatewayError) else f"{error!r}"
            self._turn_away(call, f"This call has not run, since it could not be put to a person. {cause}")
        finally:
            overdue.cancel()

    def _deliver(self, call: HeldCall, permit: Permit) -> None:
        """Run the call or tell of its refusal. The lock puts that wholly before a cancellation, or not at all."""
        with self._lock:
            self._release(call)
            if permit:
                self._run(_Approved(call.request, permit), as_repeat=False)
            else:
                self._to_client(not_run(call.request.id, refusal(permit) or _SILENT))

    def _turn_away(self, call: HeldCall, reason: str) -> None:
        with self._lock, suppress(Released):
            self._release(call)
            self._to_client(not_run(call.request.id, reason))

    def _release(self, call: HeldCall) -> None:
        """Stop holding a call. Raises `Released` if another thread has done so first."""
        call.require_held()
        call.released.set()
        del self._held[call.request.id]

    def _run(self, call: _Approved, *, as_repeat: bool) -> None:
        self._running[call.request.id] = call
        self._to_server(call.request.line_with(approved_arguments(call.permit), as_repeat=as_repeat))

    def _answered(self, call: _Approved, response: Response) -> bytes:
        """Note what became of a call, and return the line for the client."""
        outcome = response.outcome
        if outcome == "input_required":
            self._repeats.append(_AwaitedRepeat(call, response.request_state, time.monotonic() + SECONDS_FOR_INPUT))
            return response.line
        if outcome != "unknown":
            failure = "The server answered with an error." if outcome == "failed" else ""
            self._start(partial(self._approvals.report, call.permit.id, failure))
        return response.line_with(call.note) if call.permit.edited else response.line

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        return thread


def _why_undecided(permit: Permit) -> str:
    if permit.next == "repair":
        return f"This call has not run, and cannot be approved as it is. {' '.join(permit.problems)}"
    return f"{_RETRY} Its id at the approval gateway is {permit.id}."
