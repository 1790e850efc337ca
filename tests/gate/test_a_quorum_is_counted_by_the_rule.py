"""The rules take short cuts for large quorums. Here they meet plain statements that try every case."""

import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import combinations
from pathlib import Path

import pytest

from gateway.core import policy
from gateway.core.audience.rounds import is_draft, of_own_stage, was_put_to
from gateway.core.audience.seats import Seat, seats, stand_in
from gateway.core.audience.waits import turns
from gateway.core.policy import Policy, Stage, can_be_met
from gateway.core.record.events import (
    Act,
    Escalated,
    Opened,
    PolicyChanged,
    Reassigned,
    Retracted,
    SignedEvent,
    Start,
    Vote,
)
from gateway.core.record.replay import as_it_stood, rounds_of
from gateway.core.settings import Person, Settings
from tests.support.world import World

NOW = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
NAMES = list("abcdefg")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("model"))
    world.sync(world.add())
    return world.round()


def settings_of(people):
    return Settings(file=None, engagements=Path(), state_dir=Path(), login="", people={one.id: one for one in people})


def round_of(model, first_policy, events):
    start = Start(request=model.request, context=model.context, policy=first_policy)
    same = {"round": 1, "digest": model.digest, "prev": None, "key": "", "signature": "", "data": {}}
    numbered = enumerate([Opened(start), *events], 1)
    return rounds_of([SignedEvent(event=one, seq=n, at=NOW + timedelta(seconds=n), **same) for n, one in numbered])[0]


def approval(person, place=""):
    return Vote(person=person, name=person, channel="web", decision="approve", at=NOW, on_behalf_of=place)


def some_stages(rng):
    groups = [rng.sample(NAMES, rng.randint(1, 6)) for _ in range(rng.choice([1, 2, 2, 3, 4]))]
    return tuple(Stage(tuple(names), rng.randint(1, min(len(names), rng.choice([1, 2, 4])))) for names in groups)


def some_policy(rng):
    barred, removed = (tuple(rng.sample(NAMES, rng.random() < 0.2)) for _ in range(2))
    rest = {"escalate_to": ("f", "g"), "passkey": rng.random() < 0.1}
    return Policy(stages=some_stages(rng), barred=barred, removed=removed, **rest)


def some_event(rng):
    one, other = rng.sample(NAMES, 2)
    return rng.choice(
        [
            *[approval(one)] * 10,
            approval(one, other),
            *[Retracted(person=one, name=one, channel="web")] * 2,
            Escalated(rng.randrange(2), ("f", "g")),
            Reassigned(Act("sam", "Sam", "A sample.", NOW), one, other),
            PolicyChanged(some_policy(rng)),
        ]
    )


def some_person(rng, name):
    away = {"away_until": date(2027, 1, 1), "delegate": rng.choice([*NAMES, "z"])} if rng.random() < 0.3 else {}
    return Person(id=name, name=name, engagements=("other",) if rng.random() < 0.05 else ("*",), **away)


def plain_can_be_met(stages, spent):
    if not stages:
        return True
    choices = combinations(set(stages[0].approvers) - set(spent), stages[0].quorum)
    return any(plain_can_be_met(stages[1:], {*spent, *chosen}) for chosen in choices)


def plain_filled(stages, approved):
    left, filled = list(dict.fromkeys(approved)), []
    for stage in stages:
        reached = all(len(names) == earlier.quorum for names, earlier in zip(filled, stages, strict=False))
        filled.append(tuple(name for name in left if reached and name in stage.approvers)[: stage.quorum])
        left = [name for name in left if name not in filled[-1]]
    return tuple(filled)


def plain_can_finish(stages, approved, spent):
    filled = plain_filled(stages, approved)
    rest = [replace(stage, quorum=stage.quorum - len(names)) for stage, names in zip(stages, filled, strict=True)]
    return plain_can_be_met(rest, {*sum(filled, ()), *spent})


def plain_seats(round_, settings):
    stages, turn, passkey = round_.stages, round_.tally.stage, round_.policy.passkey
    if round_.status != "pending" or turn is None:
        return {}
    approved = [vote.seat for vote in round_.approvals]
    spent = {*approved, *(vote.person for vote in round_.approvals), *round_.policy.barred}

    def fits(person, place):
        gone = {*spent, person, *(settings.without_passkey if passkey else ())}
        free = settings.admits(person, "acme") and person not in spent
        return free and plain_can_finish(stages, [*approved, place], gone)

    found = {name: Seat(name) for name in stages[turn].approvers if fits(name, name)}
    for name in [] if passkey else list(found):
        delegate = stand_in(name, settings, NOW)
        if delegate and delegate not in found and fits(delegate, name):
            found |= {delegate: Seat(delegate, on_behalf_of=name), name: Seat(name, covered=True)}
        elif delegate in found and len(round_.tally.filled[turn]) + 1 == stages[turn].quorum:
            found[name] = Seat(name, covered=True)
    return found


def plain_history(round_):
    for index, signed in enumerate(round_.events):
        if not isinstance(signed.event, Vote) or len(round_.policy.stages) > 1:
            yield signed, rounds_of(round_.events[: index + 1])[0]


def plain_turns(round_):
    began, before = {}, ()
    for signed, then in plain_history(round_):
        began |= {name: signed.at for name in then.tally.awaited if name not in before}
        before = then.tally.awaited
    return began


def plain_was_put_to(round_, person):
    def has_turn(tally):
        if person not in tally.awaited:
            return False
        later = any(person in stage.approvers for stage in tally.stages[tally.stage + 1 :])
        return not later or plain_can_finish(tally.stages, [*tally.counted, person], ())

    voted = any(vote.person == person for _, vote in round_.events_of(Vote))
    return voted or any(has_turn(then.tally) for _, then in plain_history(round_))


def plain_turn(round_):
    return len(round_.stages) - 1 if round_.tally.stage is None else round_.tally.stage


def plain_of_own_stage(round_, person):
    mine = own.seat if (own := round_.vote_of(person)) else person

    def stage_of(then, place):
        counted = [index for index, names in enumerate(then.tally.filled) if place in names]
        named = [index for index in range(plain_turn(then) + 1) if place in then.stages[index].approvers]
        return (counted or named or [None])[-1]

    def shares(vote, then):
        return len(then.stages) == 1 or None is not stage_of(then, vote.seat) == stage_of(then, mine)

    def under_its_policy(vote):
        index = next(index for index, signed in enumerate(round_.events) if signed.event is vote)
        return replace(round_, policy=rounds_of(round_.events[:index])[0].policy)

    return [v for v in round_.votes if v.person == person or (shares(v, round_) and shares(v, under_its_policy(v)))]


def test_stages_can_be_met_exactly_when_some_choice_of_people_fills_them():
    rng, results = random.Random(1), set()
    for _ in range(3000):
        stages, spent = some_stages(rng), rng.sample(NAMES, rng.randrange(3))
        results.add(result := can_be_met(stages, spent))
        assert result == plain_can_be_met(stages, spent), (stages, spent)
    assert results == {True, False}


def test_any_round_has_the_tally_the_seats_and_the_audience_that_the_plain_rules_give(model):
    rng, kinds_of_seat = random.Random(2), set()
    for _ in range(600):
        settings = settings_of(some_person(rng, name) for name in [*NAMES, "z"])
        round_ = round_of(model, some_policy(rng), [some_event(rng) for _ in range(rng.randrange(9))])
        assert round_.stages == replace(round_).stages
        assert round_.tally.filled == plain_filled(round_.stages, [vote.seat for vote in round_.approvals])
        for index, then in as_it_stood(round_, range(9)).items():
            assert (then, then.tally) == (plain := rounds_of(round_.events[: index + 1])[0], replace(plain).tally)
        found = seats(round_, settings, NOW)
        assert [*found.items()] == [*plain_seats(round_, settings).items()]
        assert turns(round_) == plain_turns(round_)
        last = len(round_.stages) - 1
        assert is_draft(round_) == (last > 0 and all(plain_turn(then) < last for _, then in plain_history(round_)))
        for person in NAMES:
            assert was_put_to(round_, person) == plain_was_put_to(round_, person)
            assert of_own_stage(round_, person) == plain_of_own_stage(round_, person)
        kinds_of_seat |= {(seat.covered, bool(seat.on_behalf_of)) for seat in found.values()}
    assert kinds_of_seat == {(False, False), (True, False), (False, True)}


def test_the_places_of_a_crowd_are_worked_out_once_for_each_kind_of_person(model, monkeypatch):
    names, tried = [f"p{number}" for number in range(2000)], []
    monkeypatch.setattr(policy, "can_be_met", lambda *args: tried.append(args) or can_be_met(*args))
    stages = (Stage(tuple(names), 1000), Stage(tuple(names[1000:]), 1000))
    round_ = round_of(model, Policy(stages=stages), map(approval, names[:10]))
    assert [*seats(round_, settings_of(Person(id=name, name=name) for name in names), NOW)] == names[10:1000]
    assert len(tried) == 2
