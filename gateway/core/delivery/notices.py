"""Who is told of a signed event, and in what words. A notice asks for no answer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import assert_never

from gateway.core.audience.seats import seats
from gateway.core.delivery.call_notices import failure_notices, standing_end_notices
from gateway.core.delivery.happenings import Happening, Notice, named, quoted
from gateway.core.gate.outcome_words import DID, outcome_words
from gateway.core.gate.state import RequestState
from gateway.core.record.events import (
    DECISIONS,
    Act,
    Adopted,
    Cancelled,
    Covered,
    Dismissed,
    Ended,
    Escalated,
    Expired,
    LinkRevoked,
    Opened,
    PolicyChanged,
    Postponed,
    Question,
    Reassigned,
    Refused,
    Reminded,
    Reply,
    Reported,
    Retracted,
    RoundStatus,
    StandingEnded,
    Vote,
)
from gateway.core.record.rounds import Round
from gateway.core.record.threads import threads
from gateway.core.request.model import Context
from gateway.core.settings import Settings
from gateway.text import listing

Reached = Callable[[Round], Collection[str]]
"""The people to whom a request went out about this round, or about a version that it replaced."""
NOT_NEEDED = "Your answer is no longer needed."


def notices(happening: Happening, settings: Settings, reached: Reached) -> list[tuple[Notice, Context]] | None:
    """At most one for each person, with the version that they know. None for an event of which nobody is ever told."""
    if (drafts := _drafts(happening, settings, reached)) is None:
        return None
    first: dict[str, Notice] = {}
    for notice in drafts:
        if settings.admits(notice.person, happening.whole.request.engagement):
            first.setdefault(notice.person, notice)
    return [
        (
            replace(first[person], text=first[person].text.replace(happening.what, named(context, happening.whole))),
            context,
        )
        for person, context in happening.known_to(first, settings).items()
    ]


def _drafts(happening: Happening, settings: Settings, reached: Reached) -> Iterable[Notice] | None:
    event = happening.signed.event
    match event:
        case Opened():
            if event.reopened is None or _goes_on_reopened(happening, event.reopened):
                return None
            effect = "Earlier answers do not count any more."
            return _overruled(happening, event.reopened, f"reopened {happening.what}", effect, settings, reached)
        case Dismissed():
            # Adopting a dismissal signs both, as one act.
            if happening.before and happening.before.status is RoundStatus.DISMISSED:
                return None
            effect = "That is no approval, and it needs no answer."
            return _overruled(happening, event.act, f"dismissed {happening.what}", effect, settings, reached)
        case Adopted():
            did = f"adopted an earlier decision ({event.status.words}) on {happening.what}"
            return _overruled(happening, event.act, did, "No reviewer answered anew.", settings, reached)
        case Reassigned():
            did = (
                f"gave the place of {settings.name_of(event.old)} to {settings.name_of(event.new)} in {happening.what}"
            )
            return _overruled(happening, event.act, did, "", settings, reached)
        case Vote():
            status = DECISIONS[event.decision]
            deciding = [*filter(None, map(happening.after.vote_of, happening.after.decided_by))] or [event]
            text = f"{listing(_voter(vote, settings) for vote in deciding)} {DID[status]} {happening.what}."
            heard = (*_answered(happening, text, settings, reached), *_commented(happening, event, settings))
            others = (notice for notice in heard if notice.person != event.person)
            return [*_receipt(happening, event, settings), *_answered_for(happening, event), *others]
        case Question():
            return _asked(happening, event, settings)
        case Reply():
            asked = (t.question for t in threads(happening.earlier, happening.after) if t.id == event.question)
            text = f"{event.name or 'The sender'} replied to your question about {happening.what}: {quoted(event.text)}"
            return [Notice(question.person, text, link_round=happening.after.number) for question in asked]
        case Retracted():
            return _taken_back(happening, event, settings, reached)
        case Expired():
            return _answered(happening, f"The request {happening.what} expired with no decision.", settings, reached)
        case Cancelled():
            return _no_longer_needed(happening, f"The request {happening.what} was cancelled.", settings, reached)
        case Ended():
            if (
                happening.whole.status in DID
                or happening.after.status is not RoundStatus.WITHDRAWN
                or happening.after.cancelled
            ):
                return None
            return _no_longer_needed(happening, f"The request {happening.what} was withdrawn.", settings, reached)
        case PolicyChanged():
            return _no_longer_needed(
                happening, f"The request {happening.what} goes to someone else.", settings, reached
            )
        case LinkRevoked():
            did = f"revoked the link of {settings.name_of(event.person)} to {happening.what}"
            return _act_receipt(happening, event.act, did, settings)
        case Reminded():
            let_back = [name for name in event.to if happening.before and name in happening.before.cut_off]
            did = f"sent {listing(map(settings.name_of, let_back))} a new link to {happening.what}"
            return _act_receipt(happening, event.act, did, settings) if let_back else None
        case Refused():
            return _no_longer_needed(happening, f"The policy now refuses {happening.what}.", settings, reached)
        case Reported():
            return None if event.ok else failure_notices(happening, event)
        case StandingEnded():
            return standing_end_notices(happening, event)
        case Escalated() | Postponed() | Covered():
            return None
        case _:
            assert_never(event)


def _receipt(happening: Happening, vote: Vote | Retracted, settings: Settings) -> Iterator[Notice]:
    """Someone else can use a link or a terminal without the person seeing. Other channels answer back by themselves."""
    if vote.channel == "cli" or (vote.channel == "web" and settings.sends_receipts(happening.after.request)):
        did = f"took back your answer to {happening.what}"
        if isinstance(vote, Vote):
            behalf = f" on behalf of {settings.name_of(vote.on_behalf_of)}" if vote.on_behalf_of else ""
            did = f"{DID[DECISIONS[vote.decision]]} {happening.what}{behalf}"
            if vote.standing:
                if_all = "" if happening.after.standing else " if every approver chooses it"
                did += f", with a standing approval of others like it{if_all}"
        text = _recorded(happening, vote.person, did, settings, by_command=vote.channel == "cli")
        yield Notice(vote.person, text, link_round=happening.after.number)


def _act_receipt(happening: Happening, act: Act, did: str, settings: Settings) -> Iterator[Notice]:
    """Tell an operator what a command has done in their name."""
    if act.by_command:
        yield Notice(act.by, _recorded(happening, act.by, did, settings, by_command=True), f"Reason: {act.reason}")


def _recorded(happening: Happening, person: str, did: str, settings: Settings, *, by_command: bool) -> str:
    operators = settings.operators_of(happening.whole.request.engagement)
    others = (operator.name for operator in operators if operator.id in settings.people and operator.id != person)
    if name := next(others, None):
        cure = f"tell {name} at once"
    else:
        cure = "check who can use the gateway's terminal" if by_command else "someone else has your link"
    return f"Recorded{' from a terminal' if by_command else ''}: you {did}. If that was not you, {cure}."


def _asked(happening: Happening, question: Question, settings: Settings) -> Iterator[Notice]:
    """Operators can reply on the board. A requester who is none hears of it, but not what another stage asked."""
    text = f"{question.name} asked a question about {happening.what}."
    people = [*(person.id for person in settings.operators), *settings.requesters(happening.after.request.requested_by)]
    return (Notice(person, text, quoted(question.text)) for person in people if person != question.person)


def _taken_back(happening: Happening, event: Retracted, settings: Settings, reached: Reached) -> Iterator[Notice]:
    """Whoever is awaited again gets a new request instead."""
    yield from _receipt(happening, event, settings)
    round_, before = happening.after, happening.before or happening.after
    yield from _no_longer_needed(
        happening, f"The request {happening.what} went back to an earlier stage.", settings, reached
    )
    if before.status is not round_.status:
        text = f"{event.name} took back their answer to {happening.what}. It is no longer {before.status.words}."
        if before.status is RoundStatus.CHANGES_REQUESTED:
            text = f"{event.name} took back their request for changes to {happening.what}. It is open again."
        told = settings.notified(round_.request, before.status, internal=round_.policy.internal)
        for person in (*told, *(vote.person for vote in round_.votes)):
            if person != event.person:
                yield Notice(person, text, link_round=round_.number)


def _answered_for(happening: Happening, vote: Vote) -> Iterator[Notice]:
    if vote.on_behalf_of:
        yield Notice(vote.on_behalf_of, "", link_round=happening.after.number, on_return=True)


def on_return(round_: Round, seq: int, state: RequestState, now: datetime) -> str | None:
    """Returns what to tell someone who is back about their delegate's vote, as it stands now. None if it is undone."""
    vote = next((vote for number, vote in round_.events_of(Vote) if number == seq), None)
    if vote is None or round_.vote_of(vote.person) is not vote:
        return None
    did = f"{vote.name} {DID[DECISIONS[vote.decision]]} {named(round_.context, round_)} for you."
    if round_.status is not RoundStatus.PENDING:
        return did if round_.decided_by == (vote.person,) else f"{did} {outcome_words(round_)}"
    is_open = state.open_round is round_ and not (round_.deadline and now >= round_.deadline)
    return f"{did} You can object until the last approval is in." if is_open else f"{did} It takes no answers now."


def _commented(happening: Happening, vote: Vote, settings: Settings) -> Iterator[Notice]:
    """Words or a file beside an approval change nothing, although whoever sent them may believe that they do."""
    comments = [*filter(None, (vote.comment, *(note.comment for note in vote.notes)))]
    if vote.decision == "approve" and (comments or vote.attachments):
        beside = "a comment" if comments else "an attachment"
        text = f"{_voter(vote, settings)} approved {happening.what} as it stands, with {beside}."
        said = quoted(" / ".join(comments)) if comments else ""
        yield from (Notice(person.id, text, said, happening.after.number) for person in settings.operators)


def _voter(vote: Vote, settings: Settings) -> str:
    return f"{vote.name} (for {settings.name_of(vote.on_behalf_of)})" if vote.on_behalf_of else vote.name


def _answered(happening: Happening, text: str, settings: Settings, reached: Reached) -> Iterator[Notice]:
    round_ = happening.after
    comment = f"Comment: {round_.comment}" if round_.comment else ""
    yield from (
        replace(notice, for_operators=comment) for notice in _no_longer_needed(happening, text, settings, reached)
    )
    if happening.before and happening.before.status is not round_.status:
        for person in settings.notified(round_.request, round_.status, internal=round_.policy.internal):
            yield Notice(person, text, comment, round_.number)


def _no_longer_needed(happening: Happening, text: str, settings: Settings, reached: Reached) -> Iterator[Notice]:
    """Someone who never got the request is not troubled with its end."""
    # Whoever a new policy leaves out may not open the page any more.
    link_round = None if isinstance(happening.signed.event, PolicyChanged) else happening.after.number
    released = _released(happening, settings)
    asked = set(reached(happening.after) if released else ())
    for person in released:
        if person in asked:
            yield Notice(person, f"{text} {NOT_NEEDED}", link_round=link_round)


def _goes_on_reopened(happening: Happening, act: Act) -> bool:
    """A round that takes the place of a reopened one repeats the act, which is no news."""
    if not happening.earlier:
        return False
    last = happening.earlier[-1]
    if last.adopted:
        return last.status is RoundStatus.WITHDRAWN and last.adopted.at == act.at
    return last.replaced and last.reopened is not None and replace(last.reopened, at=act.at) == act


def _overruled(
    happening: Happening, act: Act, did: str, effect: str, settings: Settings, reached: Reached
) -> Iterator[Notice]:
    yield from _act_receipt(happening, act, did, settings)
    text, reason = f"{act.name} {did}. {effect}".rstrip(), f"Reason: {act.reason}"
    if act.by_command:
        text += " That came from a terminal, in their name."
    adoption = happening.after.adoption
    rounds = [*happening.earlier, *filter(None, [happening.before])]
    released = _released(happening, settings) if isinstance(happening.signed.event, Reassigned) else ()
    if round_ := next((round_ for round_ in reversed(rounds) if round_.stages), None):
        for person in dict.fromkeys([*_had_a_turn(round_), *reached(round_)]):
            if person in released:
                yield Notice(person, f"{text} {NOT_NEEDED}", reason)
            else:
                yield Notice(person, text, reason, round_.number)
    if adoption and adoption.former:
        yield from (
            Notice(person, text, reason) for person in (*adoption.former.deciders, *_had_a_turn(happening.after))
        )
    yield from (Notice(person.id, text, reason) for person in settings.operators if person.id != act.by)


def _had_a_turn(round_: Round) -> list[str]:
    turn = round_.tally.stage
    stages = round_.stages if turn is None else round_.stages[: turn + 1]
    return [*(name for stage in stages for name in stage.approvers), *(vote.person for vote in round_.votes)]


def _released(happening: Happening, settings: Settings) -> list[str]:
    """Those whose answer was awaited before the event, and is not awaited after it."""
    if happening.before is None:
        return []
    later = happening.after.tally.outstanding if happening.after.status is RoundStatus.PENDING else ()
    staying = {*later, *(vote.person for vote in happening.after.votes)}
    others = [person for person in seats(happening.before, settings, happening.signed.at) if person not in staying]
    after = seats(happening.after, settings, happening.signed.at) if others else {}
    return [person for person in others if person not in after]
