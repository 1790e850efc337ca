"""What a call's verdict means for its caller."""

from __future__ import annotations

from gateway.core.check.verdict import ALREADY_TAKEN, Next, Verdict, VerdictStatus

MISMATCH = "mismatch"
"""The status of an id that was first used for another call."""


def exit_code(verdict: Verdict, *, taken: bool) -> int:
    """A gate that was withdrawn or dismissed can be asked again, but a call's id is spent."""
    if taken:
        return ALREADY_TAKEN
    return Next.STOP if verdict.status in (VerdictStatus.WITHDRAWN, VerdictStatus.DISMISSED) else verdict.alone
