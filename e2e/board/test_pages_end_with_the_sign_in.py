from playwright.sync_api import expect

from e2e.support.harness import PATIENCE
from tests.support.board_site import GATE


def test_signing_out_empties_the_open_round_page_and_the_review_page(served, open_page):
    served.add()
    board = open_page(served.start().signin)
    served.wait_for()
    round_page, review = board.context.new_page(), board.context.new_page()
    round_page.goto(f"{served.url}{GATE}/rounds/1")
    review.goto(served.url + GATE)
    review.get_by_role("button", name="Review").click()
    for page in (round_page, review):
        expect(page.locator("body")).to_contain_text("Move the shop", timeout=PATIENCE * 1000)
    board.get_by_role("button", name="Sign out").click()
    for page, words in ((round_page, "Sign in to see the board"), (review, "This link ended with its sign-in")):
        expect(page.get_by_role("heading", name=words)).to_be_visible(timeout=PATIENCE * 1000)
        assert "Acme" not in page.content()
