import re
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient

from gateway.services import operate
from tests.delivery.kit import GATE, SMALL
from tests.support.review_site import Reviewer, words


@pytest.fixture
def dana(world, capsys):
    """Three requests wait on her, and her messages go to the console."""
    reviewer = Reviewer(world)
    for slug in ("acme", "birch", "cedar"):
        world.add(slug, SMALL.format(slug), files={})
        world.sync(slug)

    def inbox_links():
        reviewer.site.delivery_service.work()
        return re.findall(r"/inbox/\w+", capsys.readouterr().out)

    reviewer.inbox_links = inbox_links
    return reviewer


def next_link(page):
    return next(iter(re.findall(r'rel="next" href="(/r/\w+)"', page.text)), None)


def test_a_review_link_alone_gives_away_no_other_request_and_can_only_send_her_the_inbox(dana):
    dana.post("approve")
    page = dana.get()
    assert "Send me the link" in words(page) and not re.search(r"(?i)birch|cedar|/inbox/\w", page.text)
    assert set(re.findall(r"/r/\w+", page.text)) == {dana.url} and dana.inbox_links() == []
    answers = [dana.client.post(f"{dana.url}/inbox") for _ in range(3)]
    assert len(dana.inbox_links()) == 1 and "/inbox/" not in repr([(one.headers, one.text) for one in answers])
    assert "on its way" in words(dana.client.get(answers[0].headers["location"]))


def test_once_she_has_opened_her_inbox_each_answer_leads_to_the_next_until_it_is_empty(dana):
    dana.client.post(f"{dana.url}/inbox")
    (inbox,) = dana.inbox_links()
    assert "3 requests" in words(dana.client.get(inbox))
    answered = []
    while dana.url:
        dana.post("approve")
        answered.append(dana.url)
        assert next_link(TestClient(dana.client.app).get(dana.url)) is None
        dana.url = next_link(dana.get())
    assert len(set(answered)) == 3 and "Nothing is waiting for you" in words(dana.client.get(inbox))


def test_revoking_one_link_replaces_her_inbox_link_once(dana, world):
    def revoke(slug):
        sam = world.gateway.settings.people["sam"]
        operate.revoke(world.gateway, slug, GATE, person="dana", by=sam, reason="Forwarded.")
        world.later(slug)
        return dana.inbox_links()

    assert revoke("cedar") == []
    world.time += timedelta(minutes=1)
    dana.client.post(f"{dana.url}/inbox")
    (old,) = dana.inbox_links()
    (new,) = revoke("birch")
    assert dana.client.get(old).status_code == 410 and "1 request." in words(dana.client.get(new))
    world.later("birch")
    assert dana.inbox_links() == []
