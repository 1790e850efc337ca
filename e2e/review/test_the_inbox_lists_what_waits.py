import re

import pytest
from playwright.sync_api import expect

from e2e.support.browser import DESKTOP, PHONE, serious_violations
from e2e.support.harness import until
from tests.delivery.kit import GATE, SMALL, settings
from tests.support import web

MARKUP = "client: <b>Sample</b>\nphases: {design: {status: halted, gate: design-signoff, title: <script>x</script>}}\n"


def inbox_link(served):
    link = until(lambda: re.search(r"\S+/inbox/\w{22}", served.output), "a digest")[0]
    until(lambda: "28 requests" in web.get(link).text, "every round to open")
    return link


def links_in(page):
    return re.findall(r'href="(/r/\w+)"', page.text)


@pytest.fixture
def busy(served):
    served.write_settings(settings(dana={}, max_messages_per_hour=1))
    served.add("a-first", MARKUP)
    for number in range(27):
        served.add(f"e{number:02}", SMALL.format(number), files={})
    return served.start()


def test_it_pages_through_everything_and_leads_to_a_decision(busy, open_page):
    link = inbox_link(busy)
    for device, scheme in ((DESKTOP, "dark"), (PHONE, "light")):
        page = open_page(link, device, color_scheme=scheme)
        expect(page.get_by_text("28 requests")).to_be_visible()
        assert serious_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    listed = page.locator("a.inbox-item").all_inner_texts()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    listed += page.locator("a.inbox-item").all_inner_texts()
    assert len({text.splitlines()[0] for text in listed}) == 28 and "Sample" not in page.title()
    assert any("<b>Sample</b>" in text and "<script>x</script>" in text for text in listed)
    page.locator("a.inbox-item").first.click()
    page.get_by_role("button", name="Approve").click()
    until(lambda: "27 requests" in web.get(link, params={"page": 99}).text)


def test_looking_decides_nothing_and_revoking_ends_it(busy):
    link = inbox_link(busy)
    first = web.get(link)
    assert web.head(link).status_code == 200 and links_in(web.get(link)) == links_in(first)
    assert web.get(busy.url + links_in(first)[0].replace("/r/", "/inbox/")).status_code == 404
    assert busy.record("a-first")["status"] == "pending"
    assert busy.hitl("revoke", "a-first", GATE, "--person", "dana", "--reason", "Lost phone").returncode == 0
    assert web.get(link).status_code == 410
