"""What the disk holds of one gate or call: its record, the state folder's copy, and the marks beside them."""

from __future__ import annotations

from dataclasses import dataclass

from gateway.core.record.chain import Record
from gateway.core.record.events import Reported
from gateway.core.record.rounds import Round
from gateway.core.record.threads import LeftReply
from gateway.errors import Problem


@dataclass(frozen=True, slots=True)
class Cancellation:
    """The mark that `hitl cancel` leaves, in the place where `hitl resume` would leave its own."""

    round: int
    digest: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordOnDisk:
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
    reported: Reported | None = None
    """Of a call: the outcome that its caller has left for the gateway to sign."""

    @property
    def path(self) -> str:
        return f"{self.home}/{self.name}.yaml"

    @property
    def known_rounds(self) -> list[Round]:
        """The rounds of every sound record that is left."""
        records = filter(None, (self.record, self.remembered, self.earlier, self.renamed))
        return [round_ for record in records for round_ in record.rounds]

    @property
    def was_ever_taken(self) -> bool:
        """Whether any record or mark says that a decision was taken."""
        return bool(self.taken) or any(round_.taken for round_ in self.known_rounds)

    @property
    def next_round(self) -> int:
        records = filter(None, (self.record, self.remembered, self.earlier))
        marked = (*self.taken, *(mark.round for mark in self.cancelled))
        return max([0, *marked, *(record.last.number for record in records)]) + 1
