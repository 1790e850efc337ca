from itertools import product

from playwright.sync_api import expect

from e2e.review.test_documents_in_a_browser import ask
from e2e.review.test_reviews_in_a_browser import assert_well_made, press, says
from e2e.support.browser import PHONE
from tests.support.workbooks import plan, table, written

INKS = ("#000000", "#FF0000", "#FF9900", "#FFFF00", "#00FF00", "#00FFFF", "#0000FF", "#9900FF", "#FF66CC")
FILLS = ("#FFFFFF", "#C6C6C6", "#FFFF00", "#777777", "#3377CC", "#3E3E3E", "#000033")


def colours(sheet, look):
    for (row, ink), (column, fill) in product(enumerate(INKS), enumerate(FILLS)):
        sheet.write(row, column, "Aa" * (ink != fill), look(font_color=ink, bg_color=fill))


def sales(*, revised):
    rows = [[f"Sample item {n}", *range(10_000, 10_012)] for n in range(9)]
    if revised:
        rows[1][1:9], rows[6][12] = [5] * 8, 7
        rows.append(["Sample extra", *range(20_000, 20_012)])
    return table(["Item", *(f"Month {n}" for n in range(1, 13))], *rows)


def is_on_screen(locator):
    box = locator.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= 390


def test_bars_colours_and_wide_sheets_are_read_and_compared_on_a_phone(served, open_page):
    ask(served, {"plan.xlsx": plan("CD"), "sales.xlsx": sales(revised=False), "colours.xlsx": written(colours)})
    page = open_page(served.link(), PHONE)
    expect(page.locator("[data-preparing]")).to_have_count(0)
    expect(page.get_by_role("cell", name="blue fill").first).to_have_css("background-color", "rgb(51, 119, 204)")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert_well_made(page)
    last = page.get_by_role("cell", name="Month 12")
    last.scroll_into_view_if_needed()
    assert is_on_screen(last) and is_on_screen(page.get_by_role("cell", name="Sample item 3"))
    page.get_by_label("Comment", exact=True).fill("Build needs longer.")
    press(page, "Request changes")
    says(page, "You asked for changes")

    served.stop()
    for name, content in {"plan.xlsx": plan("CDE"), "sales.xlsx": sales(revised=True)}.items():
        served.write("acme", name, content)
    served.start()
    page.goto(served.link(round_=2))
    expect(page.get_by_text("1 row looks different")).to_be_visible()
    expect(page.get_by_text("Apr: now filled blue.")).to_be_visible()
    assert not is_on_screen(page.locator(".changed-cells ins").get_by_text("7", exact=True))
    assert is_on_screen(page.get_by_text("Row 8 changed in Month 12"))
    expect(page.get_by_text("3 unchanged columns left out")).to_be_visible()
    expect(page.locator(".rest").get_by_text("20009")).to_be_visible()
    assert_well_made(page)
