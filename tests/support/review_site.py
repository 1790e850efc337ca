"""The web application over a `world`, and a reviewer with a plain HTTP client."""

import html
import re
from html.parser import HTMLParser

from fastapi import FastAPI
from fastapi.testclient import TestClient

from gateway.services.access.links import review_link
from gateway.services.delivery import DeliveryService
from gateway.services.documents.conversions import Conversions
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.web.app import build_app
from gateway.web.site import Site
from gateway.web.templating import Pages

FORM_GATE = """\
client: Acme Corp (sample)
phases:
  design:
    status: awaiting_approval
    gate: design-signoff
    artifacts: [assets/plan.md]
    fields:
      - {id: region, type: choice, options: [Frankfurt, Dublin], required: true}
      - {id: extras, type: choices, options: [Backups, Support], default: [Backups]}
      - {id: budget, type: number, min: 1000, max: 90000, default: 48000}
      - {id: announce, type: yes_no}
      - {id: remarks, type: text}
"""
TWO_STAGES = """\
policies:
  - stages:
      - {name: Leads, approvers: [sam, lee, kim], quorum: 2}
      - {name: Client, approvers: [dana]}
"""


class Inputs(HTMLParser):
    """What a browser would send if nothing were touched."""

    def __init__(self, page):
        super().__init__()
        self.sent, self.textarea = {}, None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "textarea":
            self.textarea = self.sent.setdefault(attrs["name"], [])
            self.textarea.append("")
        elif tag == "input" and "name" in attrs and ("checked" in attrs or attrs.get("type") in (None, "hidden")):
            self.sent.setdefault(attrs["name"], []).append(attrs["value"])

    def handle_data(self, data):
        if self.textarea:
            self.textarea[-1] += data

    def handle_endtag(self, tag):
        self.textarea = None


def buttons(response):
    """The `decision` that each of a page's buttons sends."""
    return re.findall(r'<button[^>]* name="decision" value="(\w+)"', response.text)


def offers_approval(response):
    return bool({"approve", "confirm_approve"} & {*buttons(response)})


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", response.text)).split())


class Reviewer:
    def __init__(self, world, person="dana", round_=1, *, slug="acme", gate="design-signoff"):
        gateway = world.gateway
        live_summaries = LiveSummaries(gateway)
        conversions = Conversions(gateway.settings.state_dir)
        pages = Pages(now=world.now, base=lambda: gateway.settings.base_path, conversions=conversions)
        self.site = Site(gateway, live_summaries, DeliveryService(gateway, live_summaries), pages, dict)
        self.client = TestClient(build_app(self.site, api=FastAPI()), follow_redirects=False)
        token = review_link(gateway, person, slug, gate, round_).token
        self.url = f"{gateway.settings.base_path}/r/{token}"

    def get(self, below=""):
        return self.client.get(self.url + below)

    def form(self):
        return Inputs(self.get().text).sent

    def post(self, decision, form=None, **typed):
        return self.client.post(self.url, data={**(form or self.form()), "decision": decision, **typed})

    def press(self, decision, page, *files, **typed):
        """Press a button that this page really has, as a browser without JavaScript would."""
        assert decision in buttons(page)
        data = {**Inputs(page.text).sent, "decision": decision, **typed}
        return self.client.post(self.url, data=data, files=[("attachment", file) for file in files] or None)
