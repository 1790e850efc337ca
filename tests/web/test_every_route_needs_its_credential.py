"""Routes are taken from the application itself, so a new one is closed unless it is listed here as open."""

import itertools
import re
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from gateway.api import build_api
from gateway.services.access import links, tokens
from gateway.web.app import API_PREFIX, build_app
from tests.support.review_site import Reviewer

OPEN = {"/static/brand/{color}.css", "/static/brand/logo-{name}", "/healthz", "/static/{name:path}", "/hooks/proof"}
SECRET = "Zebra"
OTHER = f"""
client: {SECRET} Holdings
hitl_gates:
  design-signoff: {{status: halted, title: {SECRET} plan, artifacts: [zebra.md]}}
"""
SECOND_GATE = f"hitl_gates:\n  legal: {{status: halted, title: {SECRET} terms, artifacts: [zebra.md]}}\nhitl_approvals:"
FORM = {"decision": "approve", "round": "1", "act": "dismiss", "reason": "Because."}


class Walk:
    def __init__(self, world):
        self.world = world
        world.add()
        world.edit("acme", "hitl_approvals:", SECOND_GATE)
        world.write("acme", "zebra.md", SECRET)
        world.add("other", OTHER, files={"zebra.md": SECRET})
        self.reviewer = Reviewer(world)
        for slug in ("acme", "other"):
            world.sync(slug)
        gateway = world.gateway
        api = build_api(gateway, self.reviewer.site.live_summaries)
        self.app = build_app(self.reviewer.site, api=api)
        self.routes = [
            (method, prefix + route.path)
            for prefix, app in (("", self.app), (API_PREFIX, api))
            for route in iter_route_contexts(app.routes)
            for method in route.methods or ()
        ]
        self.secrets = {
            "r": self.reviewer.url.rpartition("/")[2],
            "inbox": links.issue(gateway, "inbox", "lee").token,
            "signin": links.issue(gateway, "signin", "sam").token,
            "api": tokens.create(gateway, "ci", ["nothing-here"], metrics=False),
        }
        self.session = self.client()
        self.session.get(f"/signin/{self.secrets['signin']}")

    def client(self):
        return TestClient(self.app, follow_redirects=False)

    def call(self, client, method, path, *, headers=None, data=None, **given):
        self.world.time += timedelta(seconds=5)  # Stay under the limit on wrong tokens.
        values = {"slug": "other", "gate": "design-signoff", "name": "inbound", "number": 1, "token": "x" * 22}
        values |= {
            "color": "0b5cad",
            "file_round": 1,
            "file_index": 0,
            "file_name": "zebra.md",
            "provider": "twilio",
            "sha256": "0" * 64,
            **given,
        }
        url = re.sub(r"\{(\w+)\}", lambda name: str(values[name[1]]), path)
        form = {**FORM, "digest": self.world.round("other").digest, **(data or {})}
        return client.request(method, url, headers=headers, data=form if method == "POST" else None)

    def records(self):
        return {path: path.read_bytes() for path in self.world.root.glob("engagements/*/**/*.yaml")}


@pytest.fixture
def walk(world):
    made = Walk(world)
    before = made.records()
    yield made
    assert made.records() == before


def test_with_no_credential_or_one_of_another_kind_every_route_is_shut(walk):
    [cookie] = walk.session.cookies.jar
    guarded = [(method, path) for method, path in walk.routes if path not in OPEN]
    assert len(guarded) > 30
    for (method, path), (kind, secret) in itertools.product(guarded, {"none": "x" * 22, **walk.secrets}.items()):
        if path.split("/")[1] == kind:
            continue
        headers = {"Authorization": f"Bearer {secret}", "Cookie": f"{cookie.name}={secret}"}
        response = walk.call(walk.client(), method, path, headers=headers, token=secret)
        assert response.status_code in (401, 403, 404), (method, path, kind)
        assert SECRET not in response.text and "Acme" not in response.text


def test_the_open_routes_name_no_client(walk):
    for url in ("/healthz", "/static/base.css", f"/hooks/proof?nonce={'0' * 32}"):
        response = walk.client().get(url)
        assert response.status_code == 200
        assert not re.search("acme|zebra|dana", response.text, re.I)


def test_a_review_link_opens_nothing_of_another_gate_or_client(walk):
    served = 0
    for (method, path), number, index in itertools.product(walk.routes, (0, 1, 2), (-1, 0, 1, 2, 3)):
        if path.startswith("/r/"):
            place = {"token": walk.secrets["r"], "file_round": number, "file_index": index}
            other = {"engagement": "other", "slug": "other", "gate": "legal"}
            response = walk.call(walk.client(), method, f"{path}?slug=other&gate=legal", data=other, **place)
            assert SECRET not in response.text
            served += response.status_code == 200 and "/files/" in path
    assert served


def test_an_api_token_opens_nothing_of_another_engagement(walk):
    headers = {"Authorization": f"Bearer {walk.secrets['api']}"}
    for method, path in walk.routes:
        if path.startswith(API_PREFIX) and not path.endswith("/events"):
            response = walk.call(walk.client(), method, path, headers=headers)
            assert SECRET not in response.text
            assert response.status_code >= 400 or "{slug}" not in path


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_cross_site_post_fails_even_with_the_credential(walk, headers):
    posts = [path for method, path in walk.routes if method == "POST"]
    for path in posts:
        data = walk.reviewer.form()
        response = walk.call(walk.session, "POST", path, headers=headers, data=data, token=walk.secrets["r"])
        assert response.status_code == (401 if path.startswith(API_PREFIX) else 403), path
    assert walk.session.get("/").status_code == 200
