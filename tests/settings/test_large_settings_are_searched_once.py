import json

from gateway.core.settings import Rule, model
from tests.support.world import World


def test_a_round_asks_each_policy_and_each_person_once(tmp_path, monkeypatch):
    people = {f"p{number}": {"name": f"Sample Person {number}"} for number in range(50)}
    others = [{"match": {"engagement": f"client-{number}"}, "approvers": ["p0"]} for number in range(30)]
    world = World(tmp_path, json.dumps({"people": people, "policies": [*others, {"approvers": ["p1", "p2"]}]}))
    asked, matches, means = [], Rule.matches, model.means
    monkeypatch.setattr(Rule, "matches", lambda *args: asked.append("policy") or matches(*args))
    monkeypatch.setattr(model, "means", lambda *args: asked.append("person") or means(*args))
    phase = "{status: awaiting_approval, gate: design-signoff, requested_by: Sample Person 2}"
    world.sync(world.add(manifest=f"phases: {{design: {phase}}}"))
    assert [world.answer(person).kind for person in ("p2", "p1")] == ["forbidden", "accepted"]
    assert (asked.count("policy"), asked.count("person")) == (31, 50)
