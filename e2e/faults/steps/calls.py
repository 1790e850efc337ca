"""The server's work at a tool call, whose agent uses the HTTP API."""

from e2e.faults import acts
from e2e.faults.steps.trials import dying_at, noted_as_over, noted_as_sent, reached
from e2e.support.harness import until
from gateway.presentation.results import to_json


def asked(rig, slug):
    assert acts.permit(rig, slug) == "wait"
    return reached(rig, slug)


def approved(rig, slug):
    rig.approve(asked(rig, slug))
    until(lambda: settled(rig, slug), "the call to be settled")
    return slug


def settled(rig, slug):
    return noted_as_over(rig, slug) and not any(rig.path(slug, "hitl/calls/open").glob("[!.]*"))


def asking_about_a_call(rig, slug, step):
    said = None
    with dying_at(rig, step):
        said = acts.permit(rig, slug)
    yield lambda: rig.texted(slug) and noted_as_sent(rig, slug)
    rig.approve(reached(rig, slug) if said else asked(rig, slug))
    assert rig.events(slug) == ["opened", "vote"]


def deciding_a_call(rig, slug, step):
    follower = acts.Follower(rig, asked(rig, slug))
    assert follower.heard() == "pending"
    with dying_at(rig, step):
        assert rig.answer(slug).status_code == 303
    yield lambda: settled(rig, slug)
    assert follower.heard() == to_json(rig.check(slug))["status"], "a follower missed the decision"
    rig.approve(slug)
    assert follower.heard() == "approved", "a follower missed the decision"
    assert rig.events(slug) == ["opened", "vote"]


def taking_a_call(rig, slug, step):
    approved(rig, slug)
    with dying_at(rig, step):
        assert acts.permit(rig, slug, "first") == "proceed"
    yield lambda: "ended" in rig.events(slug) and settled(rig, slug)
    acts.permit(rig, slug, "second")
    acts.permit(rig, slug, "first")
    assert len(rig.takers[slug]) == 1, "an approval was lost, or taken twice"
    until(lambda: settled(rig, slug), "the call to be settled")
    assert rig.events(slug) == ["opened", "vote", "ended"]


def cancelling_a_call(rig, slug, step):
    approved(rig, slug)
    with dying_at(rig, step):
        assert acts.cancel(rig, slug) == "withdrawn"
    yield lambda: "cancelled" in rig.events(slug) and settled(rig, slug)
    assert slug in rig.cancelled or acts.cancel(rig, slug) == "withdrawn"
    assert acts.permit(rig, slug, "late") == "stop"
    until(lambda: settled(rig, slug), "the call to be settled")
    assert rig.events(slug) == ["opened", "vote", "cancelled"]


WORK = (asking_about_a_call, deciding_a_call, taking_a_call, cancelling_a_call)
