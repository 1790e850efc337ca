import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from e2e.support.browser import PHONE, serious_violations
from tests.support.review_site import FORM_GATE

SMALL_PHONE = {**PHONE, "viewport": {"width": 320, "height": 640}}
SETTINGS = """\
people:
  dana: {name: Dana Reyes, language: de}
  sam: {name: Sam Okoro, operator: true}
brand: {name: Northwind Advisory (sample), color: "#0b5cad", contact: help@northwind.example}
policies:
  - {approvers: [dana], expire_after: 3d}
"""
FITS = """document.documentElement.scrollWidth <= 320
  && [...document.querySelectorAll('.button')].every((button) => {
    const { left, right, width } = button.getBoundingClientRect();
    return !width || (left >= 0 && right <= 320 && button.scrollWidth <= button.clientWidth + 1);
  })"""


def asked(served, files=1):
    names = [f"assets/chapter-{number}.md" for number in range(files)]
    served.write_settings(SETTINGS)
    manifest = FORM_GATE.replace(", required: true", "").replace("assets/plan.md", ", ".join(names))
    served.add(manifest=manifest, files={name: f"# {name}" for name in names})
    served.start()
    return served.link()


def test_she_approves_in_german_at_320_px(served, open_page):
    page = open_page(asked(served), SMALL_PHONE)
    assert page.evaluate(FITS) and serious_violations(page) == []
    page.get_by_text("Läuft in 3 Tagen ab").wait_for()
    page.get_by_role("button", name="Änderung anfordern").click()
    page.get_by_text("Schreiben Sie, was sich ändern soll.").wait_for()
    page.locator("#comment").fill("Gut so.")
    page.get_by_role("button", name="Freigeben", exact=True).click()
    assert page.evaluate(FITS)
    page.get_by_role("button", name="Unverändert freigeben").click()
    page.get_by_role("heading", name="Sie haben freigegeben").wait_for()
    assert page.evaluate(FITS) and serious_violations(page) == []
    page.get_by_role("link", name="Beleg abrufen").click()
    page.get_by_role("button", name="Drucken oder speichern").wait_for()
    assert page.evaluate(FITS) and serious_violations(page) == []


@pytest.mark.parametrize("files", [6, 30])
def test_the_receipt_prints_on_one_page_without_her_link(served, open_page, files):
    page = open_page(link := asked(served, files))
    page.get_by_role("button", name="Freigeben", exact=True).click()
    page.get_by_role("link", name="Beleg abrufen").click()
    page.get_by_role("button", name="Drucken oder speichern").wait_for()
    for paper in ("A4", "Letter"):
        printed = page.pdf(format=paper, display_header_footer=True)
        (sheet,) = PdfReader(io.BytesIO(printed)).pages
        text, token = sheet.extract_text(), link.rpartition("/")[2]
        assert "Northwind" in text and f"chapter-{files - 1}.md" in text
        assert token not in text and token.encode() not in printed
    expect(page).to_have_url(f"{link}/receipt")
