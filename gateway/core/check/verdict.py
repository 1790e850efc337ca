"""What a gate can mean for the orchestrator, and the exit codes that say so."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal, assert_never

from gateway.core.record.rounds import Round
from gateway.errors import Problem


class Next(IntEnum):
    """Exit codes; where several apply, the highest wins."""

    PROCEED = 0
    WAIT = 10
    REVISE = 11
    STOP = 12
    REPAIR = 13

    @property
    def word(self) -> Word:
        return word_for(self)


ALREADY_TAKEN = 14


Word = Literal["proceed", "wait", "revise", "stop", "repair", "already_taken"]
_WORDS: Mapping[int, Word] = {
    Next.PROCEED: "proceed",
    Next.WAIT: "wait",
    Next.REVISE: "revise",
    Next.STOP: "stop",
    Next.REPAIR: "repair",
    ALREADY_TAKEN: "already_taken",
}


def word_for(exit_code: int) -> Word:
    return _WORDS[exit_code]


class VerdictStatus(StrEnum):
    """A round's status, or what keeps that from being the answer."""

    PENDING = "pending"
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    REJECTED = "rejected"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    DISMISSED = "dismissed"
    NOT_REACHED = "not_reached"
    BLOCKED = "blocked"
    STALE = "stale"
    UNVERIFIED = "unverified"
    BYPASSED = "bypassed"

    @property
    def next(self) -> Next:
        match self:
            case VerdictStatus.APPROVED:
                return Next.PROCEED
            case VerdictStatus.PENDING | VerdictStatus.NOT_REACHED:
                return Next.WAIT
            case VerdictStatus.CHANGES_REQUESTED | VerdictStatus.WITHDRAWN:
                return Next.REVISE
            case VerdictStatus.REJECTED | VerdictStatus.EXPIRED:
                return Next.STOP
            case (
                VerdictStatus.DISMISSED
                | VerdictStatus.BLOCKED
                | VerdictStatus.STALE
                | VerdictStatus.UNVERIFIED
                | VerdictStatus.BYPASSED
            ):
                return Next.REPAIR
            case _:
                assert_never(self)


@dataclass(frozen=True, slots=True)
class Verdict:
    status: VerdictStatus
    problems: tuple[Problem, ...] = ()
    notices: tuple[Problem, ...] = ()
    excused: bool = False
    """It holds nothing up, and yet is no approval."""
    lapsed: bool = False
    """It has been taken, and would not count today. It holds nothing up, and is never handed out again."""
    inputs_only: bool = False
    """Stale for what it was built on, while its own bytes are as approved."""
    doubts: tuple[Problem, ...] = ()
    """The manifest's problems that might be a halt of this very gate."""
    signed: Round | None = None
    """Of an approval by passkeys: the round with only what they signed."""

    @property
    def alone(self) -> Next:
        """The answer to `--gate`."""
        return Next.REPAIR if self.doubts or self.lapsed else self.status.next

    @property
    def next(self) -> Next:
        return Next.PROCEED if self.excused else self.status.next
