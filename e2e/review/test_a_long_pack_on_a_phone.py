import json

from playwright.sync_api import expect

from e2e.review.test_reviews_in_a_browser import assert_well_made, press
from e2e.support.browser import PHONE

MANIFEST = "phases:\n  design: {status: awaiting_approval, gate: design-signoff, artifacts: [pack]}\n"
PACK = {
    f"pack/part-{part}.md": "\n\n".join(f"Sample paragraph {line} of part {part}." for line in range(60))
    for part in range(1, 6)
}


def test_she_finds_a_file_and_comments_without_losing_her_place(served, open_page):
    served.add(manifest=MANIFEST, files=PACK)
    served.start()
    page = open_page(served.link(), PHONE)
    page.get_by_role("navigation", name="In this pack").get_by_role("link", name="part-4.md").click()
    expect(page.get_by_text("Sample paragraph 0 of part 4.")).to_be_in_viewport()

    def comment_on(line, words):
        passage = page.get_by_text(f"Sample paragraph {line} of part 4.").first
        passage.select_text()
        place = passage.bounding_box()
        press(page, "Comment on this passage")
        page.keyboard.type(words)
        return passage, place

    passage, place = comment_on(5, "Too vague.")
    expect(page.locator(".is-floating")).to_be_in_viewport(ratio=1)
    assert_well_made(page)
    press(page, "Done")
    assert passage.bounding_box() == place

    comment_on(7, "Is this fixed?")
    press(page, "Ask it as a question")
    expect(page.get_by_role("region", name="Questions and replies")).to_contain_text("paragraph 7 of part 4.”: Is this")
    page.reload()
    press(page, "Request changes")
    expect(page.get_by_role("heading", level=1)).to_have_text("You asked for changes")
    (gate,) = json.loads(served.hitl("check", "acme", "--json").stdout)["gates"]
    assert [note["comment"] for note in gate["artifact_comments"]] == ["Too vague."]
