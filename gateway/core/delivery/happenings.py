"""A signed event with its round as it stood then, and the notices that it can give rise to."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from gateway.core.audience.rounds import put_to
from gateway.core.gate.outcome_words import which_call
from gateway.core.record.chain import Record
from gateway.core.record.events import (
    SignedEvent,
)
from gateway.core.record.replay import as_it_stood
from gateway.core.record.rounds import Round
from gateway.core.request.model import Context
from gateway.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Notice:
    person: str
    text: str
    for_operators: str = ""
    """Follows the text only if the person is an operator when the message leaves."""
    link_round: int | None = None
    """The round whose link goes with it, if the person has one."""
    on_return: bool = False
    """For someone who is away: it waits until they are back, is worded then, and brings a link if they have none."""
    link_gate: str = ""
    """The gate or call of that round, if it is not the one that the notice is about."""
    once_for: str = ""
    """Notices that have the same text here reach a person once. Without it, each event is told."""


@dataclass(frozen=True, slots=True)
class Happening:
    """One event, with its round as it stood just before and just after."""

    whole: Round
    """As it stands today."""
    index: int
    earlier: Sequence[Round]
    history: Callable[[], Mapping[int, Round]]
    """By index. Most events are told to nobody, so it is worked out when first needed."""

    @property
    def signed(self) -> SignedEvent:
        return self.whole.events[self.index]

    @property
    def before(self) -> Round | None:
        """None for the first event of a round."""
        return self.history()[self.index - 1] if self.index else None

    @property
    def after(self) -> Round:
        return self.history()[self.index]

    @property
    def what(self) -> str:
        return named(self.whole.context, self.whole)

    def known_to(self, people: Collection[str], settings: Settings) -> dict[str, Context]:
        """For its title: a client knows the request by the last version that was put to them."""
        known = dict.fromkeys(people, self.whole.context)
        clients = {person for person in people if self.earlier and not settings.is_operator(person)}
        for round_ in (self.after, *reversed(self.earlier)):
            if not clients:
                break
            asked = clients.intersection(put_to(round_))
            known |= dict.fromkeys(asked, round_.context)
            clients -= asked
        return known


def named(context: Context, round_: Round) -> str:
    """Name a request briefly, so that a text message has room for the rest."""
    return f'"{_cut(context.heading, 60)}"{which_call(round_.call)} for {_cut(context.client, 40).removesuffix(".")}'


def happenings(record: Record, is_new: Callable[[SignedEvent], bool]) -> Iterator[Happening]:
    """Oldest first."""
    rounds = record.present_rounds
    for place, round_ in enumerate(rounds):
        if new := [index for index, signed in enumerate(round_.events) if is_new(signed)]:
            history = cache(partial(as_it_stood, round_, range(new[0] - 1, new[-1] + 1)))
            yield from (Happening(round_, index, rounds[:place], history) for index in new)


def quoted(text: str) -> str:
    """On one line, so that nobody's words can pass for the gateway's."""
    return f'"{_cut(" ".join(text.split()), 500)}"'


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3].rstrip()}..."
