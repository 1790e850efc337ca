"""What a status word means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from enum import StrEnum

from gateway.text import keyword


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
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HINT = re.compile("wait|pending|needs|halted", re.IGNORECASE)
_LIKE_WAITING = re.compile(
    rf"(?:{'|'.join(_WAITS)})_(?:(?:human|user|client|owner|manual|final)_)?(?:{'|'.join(_FOR)})|approval_pending"
)
_LONGEST = 100
_SUSPECT = re.compile("wait|await|approv|review|sign|halt|hold|human|hitl|paus|block|pending|need|gate")


def is_waiting(text: str, extra: Mapping[str, State]) -> bool:
    """Quick on any text. `awaitingApproval` and `awaiting_human_review` count, although neither is read as a halt."""
    if len(text) > _LONGEST or not (extra or _HINT.search(text)):
        return False
    word = keyword(text)
    if state := extra.get(word) or _STATES.get(word):
        return state is State.WAITING
    return bool(_LIKE_WAITING.fullmatch(keyword(_CAMEL.sub(" ", text))))


def classify(status: str, extra: Mapping[str, State]) -> State:
    word = keyword(status)
    if not word:
        return State.QUEUED
    if state := extra.get(word) or _STATES.get(word):
        return state
    parts = re.findall(r"[^\W_]+", _CAMEL.sub(" ", unicodedata.normalize("NFKC", status)).casefold())
    return State.SUSPECT if any(map(_SUSPECT.match, parts)) else State.UNKNOWN
