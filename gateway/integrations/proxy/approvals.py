"""Asking people about the calls to one server, and taking their approvals."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gateway.core.request.arguments import BadCall, canonical_text, read_exactly
from gateway.core.request.call import SERVER
from gateway.integrations.client import Client
from gateway.integrations.errors import GatewayError, translated
from gateway.integrations.proxy.messages import CallRequest
from gateway.integrations.repeated_calls import UNDECIDED, RepeatedCall
from gateway.integrations.tool_calls.outcomes import report
from gateway.presentation.results import Permit

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0


class Released(Exception):
    """The client no longer waits for the call."""


@dataclass(frozen=True)
class HeldCall:
    """A call for which the client waits."""

    request: CallRequest
    released: threading.Event = field(default_factory=threading.Event)

    def require_held(self) -> None:
        if self.released.is_set():
            raise Released


class Approvals:
    """The gateway, as the proxy of one server sees it. `memory` is a folder in which delivered outcomes are counted."""

    def __init__(self, client: Client, engagement: str, server: str, memory: Path) -> None:
        self._client, self._engagement, self._server, self._memory = client, engagement, server, memory
        self._keys: dict[str, str] = {}
        """By id, the key of each take whose call has not run. With it, a retry hears `proceed` again."""
        self._unused: set[str] = set()
        """The ids of those takes that are known to have succeeded."""

    def hold(self, call: HeldCall, seconds: float, deliver: Callable[[Permit], None]) -> Permit:
        """Ask until the call has an outcome or the time is up, and return how it stands.

        An outcome goes to `deliver`, and is kept for a retry if that raises `Released`. Also raises `GatewayError`.
        """
        deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
        while True:
            is_last_look = time.monotonic() >= deadline
            try:
                permit = self._look(call, deliver)
                if permit.next != "wait" or is_last_look:
                    return permit
            except GatewayError as error:
                if error.kind != "unavailable" or is_last_look:
                    raise
            call.released.wait(min(pause, deadline - time.monotonic()))
            pause = min(pause * 1.5, _LONGEST_PAUSE)

    def report(self, call_id: str, failure: str = "") -> None:
        report(self._client, self._engagement, call_id, failure)

    def report_unused(self) -> None:
        """Put on record each call that was given up in the moment of its take, and for which no retry came."""
        for call_id in list(self._unused):
            self.report(call_id, "It did not run, because the client had stopped waiting.")

    def _look(self, call: HeldCall, deliver: Callable[[Permit], None]) -> Permit:
        with translated():
            if SERVER in call.request.args:
                raise BadCall(f"An argument is named `{SERVER}`, which only the proxy may say.", "Leave it out.")
            args = canonical_text({**call.request.args, SERVER: self._server})
            identity = [self._engagement, self._server, call.request.tool, call.request.args]
            requests = RepeatedCall(self._memory, "proxy", identity)
            return requests.next_outcome(partial(self._permit, call, args, deliver))

    def _permit(self, call: HeldCall, args: str, deliver: Callable[[Permit], None], call_id: str) -> Permit:
        """Look at one request, and take its approval only if the client still waits after that."""
        # The result of a task comes in another message, so the model could not be told of an edit.
        tool, accept_edits = call.request.tool, "task" not in call.request.params
        ask = partial(self._client.permit, self._engagement, tool, args, id=call_id, accept_edits=accept_edits)
        call.require_held()
        permit = ask(take=False)
        if permit.next == "proceed" or call_id in self._keys:
            call.require_held()
            permit = ask(key=self._keys.setdefault(call_id, uuid.uuid4().hex))
        if permit:
            self._unused.add(call_id)
        if permit.next not in (*UNDECIDED, "already_taken"):
            deliver(permit)
        self._keys.pop(call_id, None)
        self._unused.discard(call_id)
        return permit


def approved_arguments(permit: Permit) -> str:
    """Return the JSON text of the tool's own arguments, as they were approved."""
    args = read_exactly(permit.args_json)
    assert isinstance(args, dict)
    return canonical_text({name: value for name, value in args.items() if name != SERVER})
