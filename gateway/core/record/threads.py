"""Reviewers' questions, each with the replies to it."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.core.record.events import Question, Reply
from gateway.core.record.rounds import Round


@dataclass(frozen=True, slots=True)
class LeftReply:
    """A reply from a caller without the key, which waits for the gateway to sign it."""

    thread: str
    """A `Thread.key`."""
    number: int
    """Its place among the question's replies, from 1, so that it is signed once however often it is found."""
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Thread:
    question: Question
    asked_at: datetime
    round: Round
    """The one in which it was asked."""
    key: str
    """Unlike the question's id, it is never that of a question in another record."""
    replies: tuple[tuple[datetime, Reply], ...]
    unsigned: tuple[LeftReply, ...] = ()

    @property
    def id(self) -> str:
        return self.question.id

    @property
    def answers(self) -> list[str]:
        return [*(reply.text for _, reply in self.replies), *(left.text for left in self.unsigned)]

    @property
    def answer(self) -> str | None:
        return next(reversed(self.answers), None)

    def is_for(self, person: str, seats: Collection[str] = ()) -> bool:
        """Whether it is this person's question or their stage's. `seats` are those whom they stand in for."""
        question, stages = self.question, self.round.stages
        # A new policy may have put other people at that stage's number.
        stage = stages[question.stage].approvers if question.stage < len(stages) else ()
        return person == question.person or (question.seat in stage and not {person, *seats}.isdisjoint(stage))


def versions(rounds: Sequence[Round], round_: Round) -> list[Round]:
    """The round, after those that it replaced while they were undecided."""
    found = [round_]
    for earlier in reversed(rounds):
        if earlier.number < round_.number:
            if not earlier.replaced:
                break
            found.append(earlier)
    return found[::-1]


def threads(rounds: Sequence[Round], round_: Round, left: Collection[LeftReply] = ()) -> list[Thread]:
    """Oldest first. A question outlives a change to the request, which may be the very answer to it."""
    events = [(version, signed) for version in versions(rounds, round_) for signed in version.events]
    replies: dict[str, list[tuple[datetime, Reply]]] = {}
    for _, signed in events:
        if isinstance(signed.event, Reply):
            replies.setdefault(signed.event.question, []).append((signed.at, signed.event))
    found = []
    for asked_in, signed in events:
        if isinstance(question := signed.event, Question):
            key = hashlib.sha256(signed.signature.encode()).hexdigest()[:24]
            own = tuple(replies.get(question.id, ()))
            waiting = (left_reply for left_reply in left if left_reply.thread == key and left_reply.number > len(own))
            unsigned = tuple(sorted(waiting, key=lambda left_reply: left_reply.number))
            found.append(
                Thread(question=question, asked_at=signed.at, round=asked_in, key=key, replies=own, unsigned=unsigned)
            )
    return found


def next_question_id(rounds: Sequence[Round]) -> str:
    return f"q{sum(len(round_.events_of(Question)) for round_ in rounds) + 1}"
