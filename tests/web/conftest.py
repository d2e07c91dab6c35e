"""Fixtures that drive Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


# Playwright's event loop would break `asyncio.run` in other modules' tests, hence the scope.
@pytest.fixture(scope="module")
def browser():
    if not (chromium_path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path)


@pytest.fixture
def page(browser):
    """Yield a browser page, and check afterward that no script failed and no markup was parsed."""
    with browser.new_page() as browser_page:
        script_errors = []
        browser_page.on("pageerror", lambda error: script_errors.append(error))
        yield browser_page
        assert script_errors == []
        assert browser_page.locator("img").count() == 0
