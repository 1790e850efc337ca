"""The server's work for questions, replies, attachments, retractions and passkeys."""

from e2e.faults import acts
from e2e.faults.steps.trials import decided, dying_at, noted_as_over, reached, told
from e2e.support.harness import until


def questioned(rig, slug):
    assert rig.answer(reached(rig, slug), decision="question").status_code == 303
    return slug


def told_of_the_reply(rig, slug):
    waiting = any(rig.path(slug, "hitl/replies").glob("[!.]*"))
    return "reply" in rig.events(slug) and not waiting and told(rig, slug)


def _asked_again(rig, slug):
    return rig.in_ledger(slug, "kind = 'ask' AND [over] = '' AND state IN ('sent', 'delivered')")


def asking_with_an_attachment(rig, slug, step):
    reached(rig, rig.ask(slug))
    with dying_at(rig, step):
        assert rig.answer(slug, decision="question", attach=True).status_code == 303
    yield lambda: True
    assert rig.answer(slug, decision="question", attach=True).status_code == 303
    rig.approve(slug, attach=True)
    assert rig.events(slug) == ["opened", "question", "vote"]


def replying(rig, slug, step):
    questioned(rig, rig.ask(slug))
    with dying_at(rig, step):
        acts.reply(rig, slug)
    yield lambda: told_of_the_reply(rig, slug)
    if slug not in rig.replies:
        acts.reply(rig, slug)
    until(lambda: told_of_the_reply(rig, slug), "the reviewer to be told of the reply")
    rig.approve(slug)
    assert rig.events(slug) == ["opened", "question", "reply", "vote"]


def retracting(rig, slug, step):
    decided(rig, slug)
    with dying_at(rig, step):
        assert rig.answer(slug, decision="retract").status_code == 303
    yield lambda: rig.entry(slug) != "approved" and _asked_again(rig, slug)
    assert rig.answer(slug, decision="retract").status_code == 303
    until(lambda: rig.entry(slug) != "approved" and _asked_again(rig, slug), "the retraction to be followed")
    assert rig.answer(slug, decision="reject").status_code == 303
    until(lambda: rig.entry(slug) == "rejected", "the entry of the second answer")
    assert rig.events(slug) == ["opened", "vote", "retracted", "vote"]


def enrolling_a_passkey(rig, _, step):
    enrolment, acknowledged = acts.Enrolment(rig), False
    with dying_at(rig, step):
        acknowledged = enrolment.propose()
    yield lambda: True
    found = enrolment.page().status_code, enrolment.listed()
    assert found == (410, ["proposed"]) or (found == (200, []) and not acknowledged), "half of an enrolment"
    assert enrolment.propose() and enrolment.listed() == ["proposed"]


def approving_with_a_passkey_and_an_attachment(rig, slug, step):
    reached(rig, rig.ask(slug))
    with dying_at(rig, step):
        assert rig.answer(slug, attach=True).status_code == 303
    yield lambda: rig.entry(slug) == "approved" and noted_as_over(rig, slug)
    rig.approve(slug, attach=True)
    assert rig.events(slug) == ["opened", "vote"]
    assert {"passkey", "attachments"} <= rig.record(slug)["history"][1].keys()


WORK = (
    asking_with_an_attachment,
    replying,
    retracting,
    enrolling_a_passkey,
    approving_with_a_passkey_and_an_attachment,
)
