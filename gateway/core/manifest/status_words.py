"""What a status word means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from enum import StrEnum

from gateway.core.text import keyword


class State(StrEnum):
    WAITING = "waiting"
    COMPLETE = "complete"
    RUNNING = "running"
    QUEUED = "queued"
    FAILED = "failed"
    SKIPPED = "skipped"
    UNKNOWN = "unknown"
    SUSPECT = "suspect"
    """Unknown, and it might be a halt."""


_WAITS = ("awaiting", "waiting", "waiting_for", "pending", "needs")
_FOR = ("approval", "hitl", "human", "review", "user", "user_approval", "gate", "signoff", "sign_off")
_WORDS = {
    State.WAITING: " ".join(f"{verb}_{what}" for verb in _WAITS for what in _FOR)
    + " hitl_pending halted halted_at_gate",
    State.COMPLETE: "complete completed done approved passed success",
    State.RUNNING: "in_progress running active started working executing ongoing wip revising changes_requested",
    State.QUEUED: "pending queued not_started not_reached todo to_do planned ready scheduled new upcoming",
    State.FAILED: "failed failure error errored crashed aborted rejected expired timed_out withdrawn",
    State.SKIPPED: "skipped skip cancelled canceled dismissed not_applicable not_required n/a",
}
_STATES = {word: state for state, words in _WORDS.items() for word in words.split()}
_SUSPECT = re.compile("wait|await|approv|review|sign|halt|hold|human|hitl|paus|block|pending|need|gate")


def classify(status: str, extra: Mapping[str, State]) -> State:
    word = keyword(status)
    if not word:
        return State.QUEUED
    if state := extra.get(word) or _STATES.get(word):
        return state
    parts = re.findall(
        r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", status)).casefold()
    )
    return State.SUSPECT if any(map(_SUSPECT.match, parts)) else State.UNKNOWN
