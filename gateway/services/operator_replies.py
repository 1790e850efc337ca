"""A reply to a reviewer's question, signed in an operator's name."""

from __future__ import annotations

from gateway.core.answers.conversation import reply_target
from gateway.core.gate.missing_events import about, left_replies
from gateway.core.record.events import Reply
from gateway.core.settings import Person
from gateway.services.context import Gateway
from gateway.services.operate import require_covers
from gateway.services.reconcile import changed
from gateway.services.recording import commit, restored
from gateway.text import clean


def reply_as(gateway: Gateway, slug: str, gate: str, text: str, question: str | None, *, by: Person) -> None:
    """A repeat changes nothing."""
    require_covers(by, slug)
    text = clean(text)
    with gateway.locked(slug, gate) as snapshot:
        snapshot = restored(gateway, snapshot, gate)
        state = snapshot.known_state(gate)
        if (thread := reply_target(state, text, question)) and state.last:
            own = about(state.last, Reply(question=thread.id, text=text, person=by.id, name=by.name))
            # One that waits for its signature goes first, or this one would take its number.
            commit(gateway, snapshot, state, [*left_replies(state), own])
    changed(gateway, slug, gate)
