"""The real `ntfy serve`, on loopback.

with Ntfy() as ntfy:                          # a person's address: ntfy.address("dana") + "&private=yes"
    ntfy.published("dana")                    # ntfy's own JSON for each message
"""

import json

from tests.standins.programs import Program


class Ntfy(Program):
    name, health = "ntfy", "v1/health"

    def arguments(self, folder):
        # Empty settings, in place of any that this computer has.
        (config := folder / "empty.yml").touch()
        # A test that waits for a message would soon use up the 60 requests that a visitor may make at once.
        return ["serve", "--config", config, "--listen-http", self.host, "--visitor-request-limit-burst", "100000"]

    def address(self, topic):
        return f"ntfy://{self.host}/{topic}?mode=private"

    def published(self, topic):
        return [json.loads(line) for line in self.get(f"{topic}/json?poll=1").text.splitlines()]
