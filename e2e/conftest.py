import pytest
from playwright.sync_api import expect, sync_playwright

from e2e.support.browser import DESKTOP, launch
from e2e.support.harness import PATIENCE, Served

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture
def served(tmp_path):
    """A project whose server starts with `served.start()`."""
    with Served(tmp_path / "project") as project:
        yield project
        print(project.log)


# By module: Playwright keeps an event loop running, which `asyncio.run` in other tests would trip over.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser):
    """`open_page(url, PHONE, color_scheme="dark")`, each in a browser profile of its own."""
    contexts = []

    def open_(url, device=DESKTOP, **options):
        contexts.append(browser.new_context(**{**device, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
