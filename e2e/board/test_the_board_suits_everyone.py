import json

import pytest
from playwright.sync_api import expect

from e2e.support import practice
from e2e.support.browser import DESKTOP, PHONE, serious_violations
from e2e.support.harness import until

GATE = "/e/harbor-health/g/design-signoff"
PAGES = ["/", "/?view=waiting", "/?state=repair", "/?q=nothing", "/e/tidewater", GATE, "/e/nobody"]
HOSTILE = "<img src=x onerror=alert(1)>`<b>`{{7*7}}" + "W" * 90


def complaints(page):
    found = []
    page.on("console", lambda message: "status of 4" in message.text or found.append(message.text))
    page.on("pageerror", found.append)
    return found


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.parametrize(("device", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")], ids=["phone", "desktop"])
def test_no_page_has_a_serious_violation_or_a_console_error(served, open_page, device, scheme):
    practice.fill(served.root)
    page = open_page(served.start().url, device, color_scheme=scheme)
    found = complaints(page)
    assert serious_violations(page) == []
    page.goto(served.signin)
    expect(page.locator("#tab-engagements")).to_have_text("Engagements 8")
    for address in PAGES:
        page.goto(served.url + address)
        if address == GATE:
            page.locator("#act-reassign summary").click()
        assert (address, serious_violations(page), fits(page)) == (address, [], True)
    assert found == []


def test_hostile_text_stays_text(served, open_page):
    people = {"sam": {"name": HOSTILE, "operator": True}}
    served.write_settings(json.dumps({"people": people}))
    page = open_page(served.start().signin, PHONE)
    found = complaints(page)
    phase = {"status": "awaiting_approval", "gate": "<b>x</b>", "title": HOSTILE}
    phases = {HOSTILE: phase, "next": {"status": f"wait {HOSTILE}"}}
    served.add("<i>", json.dumps({"client": HOSTILE, "phases": phases, "blockers": [HOSTILE]}))
    expect(page.get_by_role("button", name="Review")).to_be_visible()

    def harmless():
        expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1)>")
        assert (page.locator("img").count(), fits(page), found) == (0, True, [])

    harmless()
    page.locator("#waiting a.line-title").click()
    page.locator("#act-dismiss summary").click()
    page.locator("#reason-dismiss").fill(HOSTILE)
    page.get_by_role("button", name="Dismiss the gate").click()
    expect(page.locator("#timeline")).to_contain_text(HOSTILE)
    harmless()
    page.locator(".crumbs a").last.click()
    expect(page.locator("#plan")).to_be_visible()
    harmless()
    page.goto(f"{served.url}/?q={HOSTILE}")
    harmless()


def test_search_filters_and_forms_work_without_scripts(served, open_page):
    practice.fill(served.root)
    page = open_page(served.start().signin, java_script_enabled=False)
    until(lambda: not page.request.get(f"{served.url}/healthz").json()["scanning"])
    page.get_by_role("searchbox").fill("harbor")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#waiting li")).to_have_count(1)
    page.get_by_role("link", name="Lee Tanaka").click()
    page.get_by_role("link", name="Approve the target architecture").click()
    page.locator("#act-remind summary").click()
    page.locator("#act-remind select").select_option(label="Lee Tanaka")
    page.locator("#reason-remind").fill("Due today.")
    page.get_by_role("button", name="Send the reminder").click()
    expect(page.locator("#timeline")).to_contain_text("Sam Okoro reminded Lee Tanaka.")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to see the board")).to_be_visible()
