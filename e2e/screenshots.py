"""Remakes the README's pictures from `hitl demo`: `python -m e2e.screenshots [FOLDER]`."""

import re
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from e2e.support.browser import PHONE, launch
from e2e.support.demo import demo


def main(folder):
    with tempfile.TemporaryDirectory() as home, demo(Path(home), "--listen", "127.0.0.1:0") as running:
        with sync_playwright() as playwright:
            browser = launch(playwright)
            for name, words, scheme in (("review", "new online shop", "light"), ("revision", "round 2", "dark")):
                page = browser.new_page(**PHONE, color_scheme=scheme)
                page.goto(running.link(words))
                page.screenshot(path=folder / f"{name}.png")
            page = browser.new_page(viewport={"width": 1180, "height": 1000})
            page.goto(re.search(r"\S+/signin/\w+", running.output)[0])
            expect(page.locator("#connection")).to_have_attribute("data-state", "live")
            page.screenshot(path=folder / "board.png")
        running.end()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs/images")
