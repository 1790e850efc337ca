"""Each gate as the files stand now: is it halted, what does it ask, and which round answers that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Literal

from gateway.core.gate.passkey_counting import Verifier
from gateway.core.manifest import COUNCIL, Gate
from gateway.core.policy import Policy
from gateway.core.record.chain import Record
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.record.threads import LeftReply, Thread, threads
from gateway.core.request.model import Request
from gateway.errors import Problem
from gateway.text import humanize

Halt = Literal["direct", "run", "run_alone", "reopened"]
"""`run` is a top-level halt that holds a round open; `run_alone` is one that has no round yet."""


@dataclass(frozen=True, slots=True)
class Cancellation:
    """The mark that `hitl cancel` leaves, in the place where `hitl resume` would leave its own."""

    round: int
    digest: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Filed:
    """What is on file for one gate."""

    name: str
    """The record's file name without `.yaml`."""
    home: str = "hitl"
    """The folder that it is in."""
    record: Record | None = None
    """Set only if it verifies."""
    problem: Problem | None = None
    """Why there is no `record` although there should be one."""
    remembered: Record | None = None
    """The state folder's copy."""
    earlier: Record | None = None
    """What an earlier folder of this name left. It answers nothing, and the gate's next round continues it."""
    renamed: Record | None = None
    """Of a settled call: its sound record, which names the engagement as it was called before."""
    hands_off: bool = False
    """The file may be sound, so it must not be replaced."""
    restored: Problem | None = None
    set_aside: tuple[str, ...] = ()
    """Files that someone wrote in the record's place, and that never were records."""
    taken: frozenset[int] = frozenset()
    replies: tuple[LeftReply, ...] = ()
    cancelled: tuple[Cancellation, ...] = ()

    @property
    def path(self) -> str:
        return f"{self.home}/{self.name}.yaml"

    @property
    def next_round(self) -> int:
        records = filter(None, (self.record, self.remembered, self.earlier))
        marked = (*self.taken, *(one.round for one in self.cancelled))
        return max([0, *marked, *(record.last.number for record in records)]) + 1


@dataclass(frozen=True, kw_only=True)
class GateState:
    gate: Gate
    filed: Filed
    request: Request
    """What the files ask now, halted or not."""
    policy: Policy
    halt: Halt | None = None
    blocked: tuple[Problem, ...] = ()
    """Why nobody can be asked."""
    clash: Problem | None = None
    """Why the gate cannot have a record."""
    notices: tuple[Problem, ...] = ()
    passkeys: Verifier | None = None
    """Set where the settings require them, whatever the record says."""
    max_age: timedelta | None = None
    """What the settings say now, whatever the record says."""
    fresh_policy: Policy
    """The policy that a new round would get, whatever an open one has."""
    operators: frozenset[str] = frozenset()
    outgrown: bool = False
    """Operators were asked about a top-level halt here, and the gate itself now halts for its own approvers."""
    unchecked: tuple[str, ...] = ()
    """The files that would go to a client without a check for hidden content."""
    show_context: bool = False
    id_reused: bool = False
    """An approval in the last round would count for another person than the one who gave it."""

    @property
    def id(self) -> str:
        return self.gate.id

    @property
    def record(self) -> Record | None:
        return self.filed.record

    @cached_property
    def last(self) -> Round | None:
        return self.record.last if self.record else None

    @property
    def rounds(self) -> Sequence[Round]:
        return self.record.present_rounds if self.record else ()

    @cached_property
    def taken(self) -> bool:
        return self.last is not None and self.was_taken(self.last)

    def was_taken(self, round_: Round) -> bool:
        return round_.taken or round_.number in self.filed.taken

    @property
    def cancellation(self) -> Cancellation | None:
        """One that the record has yet to show: of the last round, or of a halt that nobody was asked about."""
        last = self.last
        for one in self.filed.cancelled:
            if last and (one.round, one.digest) == (last.number, last.digest):
                if last.status in (RoundStatus.PENDING, RoundStatus.APPROVED) and not last.taken:
                    return one
            elif self.halt and (one.round, one.digest) == (self.filed.next_round - 1, self.request.digest):
                return one
        return None

    @property
    def withdrawing(self) -> bool:
        """Whether the request in view is cancelled, although the record does not say so yet."""
        if self.cancellation is None:
            return False
        marks = [one for one in self.filed.cancelled if one.round >= self.cancellation.round]
        return not self.halt or any(one.digest == self.request.digest for one in marks)

    @cached_property
    def live(self) -> Round | None:
        """The last round, unless it has ended."""
        return self.last if self.last and not (self.last.ended or self.taken) else None

    @cached_property
    def current(self) -> Round | None:
        """The round that answers the halt as it stands."""
        answers = self.halt and self.live and not self.outgrown and self.live.answers(self.request)
        return self.live if answers else None

    @property
    def in_view(self) -> Round | None:
        """The round that speaks for the gate: under a halt, never the answer to an earlier one."""
        return self.current if self.halt else self.last

    @cached_property
    def pending_round(self) -> Round | None:
        """The current round while it is undecided, even if the gate is blocked."""
        undecided = self.current and self.current.status is RoundStatus.PENDING and not self.withdrawing
        return self.current if undecided else None

    @property
    def open_round(self) -> Round | None:
        """The round that people can answer now."""
        return None if self.blocked or self.spoiled else self.pending_round

    @cached_property
    def spoiled(self) -> bool:
        """Whether the pending round holds what must never count, so that people must be asked afresh."""
        if (round_ := self.pending_round) is None:
            return False
        if self.id_reused or not self.passkeys:
            return self.id_reused
        # The digest leaves out the files' sizes, and the page goes by them.
        return self.passkeys.spoils(round_) or {*round_.request.artifacts} != {*self.request.artifacts}

    @property
    def threads(self) -> list[Thread]:
        """The last round's questions."""
        return threads(self.rounds, self.last, self.filed.replies) if self.last else []

    @property
    def open_questions(self) -> list[Thread]:
        waits = self.live and self.live.status is RoundStatus.PENDING and self.halt and not self.withdrawing
        return [thread for thread in self.threads if thread.answer is None] if waits else []

    def rewords(self, round_: Round) -> bool:
        """Whether the manifest says something that the round did not. Dropping a text says nothing new."""
        then, now = round_.request, self.request
        # A top-level halt adds its reason to the gate's own, and takes it away again.
        same_reason = not now.reason or f"{then.reason}\n\n".startswith(f"{now.reason}\n\n")
        others = (
            (now.title, then.title),
            (now.summary, then.summary),
            (now.fields_as_first_read, then.fields_as_first_read),
        )
        return not same_reason or any(new and new != old for new, old in others)

    @property
    def heading(self) -> str:
        if self.request.call:
            return self.request.call.heading
        if self.request.title or self.id == COUNCIL:
            return " ".join(self.request.title.split()) or "Let the work continue after a council halt"
        phase = next(iter(self.gate.phases), None)
        if phase and (self.id == phase.id or any(character.isdigit() for character in self.id)):
            return f"{phase.name} sign-off"
        return humanize(self.id) or self.id
