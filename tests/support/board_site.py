"""The board over a `World`, driven as a browser without scripts would."""

from html.parser import HTMLParser

from fastapi import FastAPI
from fastapi.testclient import TestClient

from gateway.services.access.links import issue
from gateway.services.delivery import DeliveryService
from gateway.services.documents.conversions import Conversions
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.web.app import build_app
from gateway.web.site import Site
from gateway.web.templating import Pages

GATE = "/e/acme/g/design-signoff"


class Page(HTMLParser):
    """A page's words, its links by their text, and its forms' hidden fields."""

    def __init__(self, response):
        super().__init__()
        self.status, self.links, self.forms = response.status_code, {}, []
        self._words, self._link = [], None
        self.feed(response.text)
        self.words = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a":
            self._link = (given["href"], len(self._words))
        elif tag == "form":
            self.forms.append((given["action"], {}))
        elif tag == "input" and given.get("type") == "hidden":
            self.forms[-1][1][given["name"]] = given["value"]

    def handle_endtag(self, tag):
        if tag == "a":
            self.links.setdefault("".join(self._words[self._link[1] :]).strip(), self._link[0])

    def handle_data(self, data):
        self._words.append(data)

    @property
    def acts(self):
        return {fields["act"]: (action, fields) for action, fields in self.forms if "act" in fields}


class Board:
    def __init__(self, world, person="sam"):
        self.gateway = gateway = world.gateway
        self.live_summaries = LiveSummaries(gateway)
        self.live_summaries.progress = None
        self.delivery_service = DeliveryService(gateway, self.live_summaries)
        conversions = Conversions(gateway.settings.state_dir)
        pages = Pages(now=world.now, base=lambda: gateway.settings.base_path, conversions=conversions)
        self.app = build_app(
            Site(gateway, self.live_summaries, self.delivery_service, pages, lambda: {"watcher": True}), api=FastAPI()
        )
        self.client = self.stranger()
        self.signin = f"{gateway.settings.base_path}/signin/{issue(gateway, 'signin', person).token}"
        self.signed_in = self.client.get(self.signin)

    def stranger(self):
        return TestClient(
            self.app,
            base_url=self.gateway.settings.url.removesuffix(self.gateway.settings.base_path),
            follow_redirects=False,
        )

    def page(self, address="/"):
        return Page(self.client.get(address))

    def send(self, form, **typed):
        action, fields = form
        return self.client.post(action, data={**fields, **typed})

    def act(self, act, address=GATE, **typed):
        return self.send(self.page(address).acts[act], **{"reason": "As agreed on the call.", **typed})
