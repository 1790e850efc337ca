import json
import queue
import sys
from pathlib import Path

import pytest

from gateway.integrations.proxy.approvals import Approvals
from gateway.integrations.proxy.session import Session
from gateway.store.user_state import user_state
from tests.support.world import PEOPLE

SERVER = "sample-server (in /sample)"
SAMPLE = [sys.executable, str(Path(__file__).with_name("sample_server.py"))]
PATIENCE = 30
EDITABLE = f"""{PEOPLE}policies:
  - {{match: {{tool: refund, args: {{amount: {{max: 100}}}}}}, approvers: [dana], editable: [amount]}}
  - {{match: {{tool: refund}}, refuse: Too much for an agent.}}
  - {{match: {{tool: "*"}}, approvers: [dana]}}
"""


def outcomes(shop):
    return [*{permit.id: permit.outcome for permit in shop.client.calls("shop").calls}.values()]


def call(request_id=1, args='{"amount": 20}', tool="refund", more=""):
    params = f'{{"name": "{tool}", "arguments": {args}{more}}}'
    return f'{{"jsonrpc": "2.0", "id": {request_id}, "method": "tools/call", "params": {params}}}\n'.encode()


def cancellation(request_id=1):
    return b'{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": %d}}\n' % request_id


class Wires:
    """A proxy's session on a real project. The test plays both the client and the server."""

    def __init__(self, client, hold, server):
        self.server_got, self.client_got = queue.Queue(), queue.Queue()
        approvals = Approvals(client, "shop", server, user_state("proxy"))
        self.session = Session(approvals, ["list_*"], hold, self.server_got.put, self.client_got.put)
        self.send = self.session.from_client

    def forwarded(self, line=None):
        if line:
            self.send(line)
        return self.server_got.get(timeout=PATIENCE)

    def heard(self):
        return json.loads(self.client_got.get(timeout=PATIENCE))

    def turned_away(self, line):
        """Send a call that must not run, and return what the model is told."""
        self.send(line)
        result = self.heard()["result"]
        assert result["isError"] is True and self.server_got.empty()
        return result["content"][0]["text"]

    def respond(self, request_id=1, **answer):
        self.session.from_server(json.dumps({"jsonrpc": "2.0", "id": request_id, **answer}).encode() + b"\n")
        return self.heard()

    def settle(self):
        self.session.finish(PATIENCE)


@pytest.fixture
def wires(shop):
    made = []

    def start(hold=0, server=SERVER, client=None):
        made.append(Wires(client or shop.client, hold, server))
        return made[-1]

    yield start
    for proxy in made:
        proxy.session.close()
        proxy.settle()
