from datetime import UTC, datetime

import pytest

from gateway import Client
from tests.support.calls import name_of
from tests.support.review_site import Reviewer
from tests.support.world import SETTINGS, World

ARGS = {"order": 42, "amount": 19.99}


class Shop(World):
    """The engagement `shop`, which has calls and no manifest."""

    def __init__(self, root, settings=SETTINGS):
        super().__init__(root, settings)
        # A caller judges an approval's age by the real clock.
        self.time = datetime.now(UTC).replace(microsecond=0)

    def permit(self, id="r-1", args=ARGS, tool="refund", **options):
        return Client.local(self.root).permit("shop", tool, args, id=id, **options)

    def cancel(self, id="r-1", **options):
        return Client.local(self.root).cancel("shop", id=id, **options)

    def tend(self, id="r-1"):
        return self.sync("shop", name_of(id))

    def ask(self, id="r-1", *args, **options):
        asked = self.permit(id, *args, **options)
        self.tend(id)
        return asked

    def decide(self, id="r-1", decision="approve", person="dana", **rest):
        return self.answer(person, decision, slug="shop", gate=name_of(id), **rest)

    def approved(self, id="r-1", *args, **options):
        self.ask(id, *args, **options)
        assert self.decide(id).kind == "accepted"

    def reviewer(self, id="r-1", person="dana"):
        return Reviewer(self, person, slug="shop", gate=name_of(id))

    def file(self, suffix, id="r-1", folder=""):
        return self.path("shop", f"hitl/calls/{folder}{name_of(id).rpartition('-')[2]}{suffix}")

    def events(self, id="r-1"):
        return [event["event"] for event in self.load("shop", self.file(".yaml", id))["history"]]


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path)
    yield made
    made.gateway.database.close()
