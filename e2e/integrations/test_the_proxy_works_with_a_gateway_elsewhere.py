import asyncio

from mcp import Client as McpClient
from mcp import StdioServerParameters

from e2e.support.harness import until
from e2e.support.integrations import Reviewed, environment
from gateway import Client
from tests.integrations.proxy.conftest import SAMPLE
from tests.support.world import PEOPLE

POLICIES = """\
policies:
  - match: {tool: refund, args: {amount: {max: 50}}}
    approvers: [dana]
    standing: {for: 1d, calls: 5}
"""


def test_a_held_call_runs_when_it_is_approved_and_the_next_is_covered(tmp_path):
    with Reviewed(tmp_path / "project") as project:
        project.write_settings(PEOPLE + POLICIES)
        token = project.token("agent", "shop")
        project.start()
        gateway = Client.remote(project.url, token)

        def approve():
            (engagement,) = until(lambda: [found for found in gateway.status() if found.calls], "the call")
            project.answer("shop", engagement.calls[0].gate, standing=True)

        async def converse():
            args = ["proxy", "shop", "--url", project.url, "--", *SAMPLE]
            variables = environment(HITL_TOKEN=token, XDG_STATE_HOME=str(tmp_path / "state"))
            async with McpClient(StdioServerParameters(command="hitl", args=args, cwd=tmp_path, env=variables)) as mcp:
                await asyncio.gather(mcp.call_tool("refund", {"order": 1, "amount": 20}), asyncio.to_thread(approve))
                for _ in range(2):
                    await mcp.call_tool("refund", {"order": 2, "amount": 30})

        def reported():
            calls = gateway.calls("shop").calls
            return {call.id: bool(call.covered_by) for call in calls if call.outcome == "succeeded"}

        asyncio.run(converse())
        assert (tmp_path / "ran.txt").read_text() == "1 20.0\n2 30.0\n2 30.0\n"
        until(lambda: sorted(reported().values()) == [False, True, True], "the outcomes")
