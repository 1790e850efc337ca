"""Calls whose records hold every event that only a call can have."""

from datetime import UTC, datetime

from gateway import Client
from gateway.services import operate
from tests.support.calls import name_of
from tests.support.world import PEOPLE

POLICIES = """\
policies:
  - match: {tool: refund, args: {amount: {max: 50}}}
    approvers: [dana]
    editable: [amount]
    standing: {for: 30d, calls: 5, total: {amount: 100}}
  - {match: {tool: "drop_*"}, refuse: Never from an agent.}
"""


def with_every_call_event(world, slug="acme"):
    """Returns the records."""
    world.configure(PEOPLE + POLICIES)
    world.time = datetime.now(UTC).replace(microsecond=0)
    client, calls = Client.local(world.root), {"first": "refund", "covered": "refund", "refused": "drop_table"}
    for call_id, tool in calls.items():
        client.permit(slug, tool, {"amount": 20}, id=call_id, title="A sample.", accept_edits=True)
        world.sync(slug, name_of(call_id))
        if call_id == "first":
            world.answer(slug=slug, gate=name_of(call_id), standing=True, values={"amount": ["19.5"]})
    assert client.permit(slug, "refund", {"amount": 20}, id="covered")
    client.report(slug, "covered", False, "A sample failure.")
    world.sync(slug, name_of("covered"))
    sam = world.gateway.settings.people["sam"]
    operate.end_standing(world.gateway, slug, name_of("first"), by=sam, reason="A sample reason.", via="cli")
    return [world.gateway.snapshot(slug, name_of(call_id)).call.record for call_id in calls]
