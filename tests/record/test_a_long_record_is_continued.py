"""An append reuses what was derived from earlier rounds, and must give what reading the whole record gives."""

from gateway.core.record.chain import read_record
from gateway.store.state.signing_keys import trusted_keys
from gateway.yamldoc import emit


def test_it_equals_the_record_read_afresh(world):
    world.add()
    for version in range(7):
        world.write("acme", "assets/plan.md", f"Version {version}\n")
        world.sync()
        if version % 3:
            world.answer(decision="request_changes", comment=f"Not version {version}:\nhistory:\n  - again")
        data = world.path("acme", "hitl/design-signoff.yaml").read_bytes()
        continued = world.gateway.snapshot("acme").state("design-signoff").record
        afresh = read_record(data, trusted_keys(world.gateway.settings))
        assert len(afresh.rounds) == version + 1
        assert continued.rounds == afresh.rounds
        assert (
            data
            == afresh.render()
            == emit({**afresh.header(), "history": [one.data for one in afresh.events]}).encode()
        )
