"""A world with a delivery service that runs on the test's own thread and clock, and settings for it."""

import json
from datetime import UTC, datetime, timedelta

from gateway.services.context import Serving
from gateway.services.delivery import DeliveryService
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.services.reconcile import reconcile
from notifiers.base import Inbound
from tests.support.world import World

DANA, SAM, LEE = "+12025550142", "+12025550143", "+12025550144"
GATE = "design-signoff"
SMALL = "client: Sample {}\nphases: {{design: {{status: awaiting_approval, gate: design-signoff}}}}\n"


def settings(*, dana=None, sam=None, lee=None, policy=None, **top):
    """Dana approves alone and gets no receipts, unless `policy` says otherwise.

    One key a line, so that errors have lines to name.
    """
    people = {
        "dana": {"name": "Dana Reyes", **({"sms": DANA} if dana is None else dana)},
        "sam": {"name": "Sam Okoro", "operator": True, **(sam or {})},
        "lee": {"name": "Lee Tanaka", **(lee or {})},
    }
    return json.dumps(
        {"people": people, "policies": [{"approvers": ["dana"], "receipts": False, **(policy or {})}], **top}, indent=1
    )


class Office(World):
    """Its clock starts at the real time, by which the stand-ins date their messages."""

    delivery_service = None

    def __init__(self, root, twilio):
        self.twilio = twilio
        super().__init__(root, settings(channels={"sms": twilio.settings}))
        self.time = datetime.now(UTC).replace(microsecond=0)
        self._replies = 0

    def restart(self):
        super().restart()
        self.live_summaries = LiveSummaries(self.gateway)
        self.live_summaries.progress = None
        self.delivery_service = DeliveryService(self.gateway, self.live_summaries)
        self._poked, self._timers = [], {}
        self.gateway.mode = Serving(
            lambda scope: self._poked.append(f"{scope.slug}/{scope.call.name}" if scope.call else scope.slug)
        )

    def set(self, *, channels=None, **rest):
        self.write_settings(settings(channels={"sms": self.twilio.settings, **(channels or {})}, **rest))
        read = self._settings()
        self.delivery_service.configure(read)
        self.gateway.settings = read

    def run(self, *slugs):
        """Look at these engagements, then do all that follows at this moment, as a running gateway would."""
        self._poked += [*slugs, *(slug for slug, moment in self._timers.items() if moment <= self.time)]
        for _ in range(50):
            while self._poked:
                slug = self._poked.pop(0)
                self._timers.pop(slug, None)
                if moment := reconcile(self.gateway, *slug.split("/")).again_at:
                    self._timers[slug] = moment
                    self._poked += [slug] * (moment <= self.time)
            self.delivery_service.work()
            if not self._poked:
                return
        raise AssertionError("The delivery service never comes to rest")

    def halt(self, slug="acme", manifest=None):
        self.run(self.add(slug, manifest))

    def wait(self, seconds=0, *, step=None, **duration):
        """Let time pass, all at once or in steps of so many seconds."""
        end = self.time + timedelta(seconds=seconds, **duration)
        while self.time != end:
            self.time = min(end, self.time + timedelta(seconds=step)) if step else end
            self.run()

    def save(self, text, slug="acme"):
        self.write(slug, "assets/plan.md", text)
        self.run(slug)

    def operate(self, act, **arguments):
        act(
            self.gateway,
            "acme",
            GATE,
            by=self.gateway.settings.people["sam"],
            via="board",
            reason="Sample reason",
            **arguments,
        )
        self.run()

    def reply(self, text, sender=DANA, *, reply_id=None, **more):
        self._replies += 1
        inbound = Inbound(id=reply_id or f"SM{self._replies}", sender=sender, text=text, **more)
        return self.delivery_service.reply_handler("sms").receive(inbound)

    def ledger(self, slug="acme"):
        return [(one.channel, one.state) for one in self.delivery_service.deliveries(slug, GATE)]

    def texts(self, to=DANA):
        """The opening words of each text."""
        return [text.body.partition(":")[0] for text in self.twilio.sent_to(to)]
