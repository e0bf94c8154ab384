from pathlib import Path

import pytest
from chromium import chromium_on_the_path

from rig import PATIENCE


@pytest.fixture(scope="session")
async def browser():
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=1000 * PATIENCE)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_on_the_path())
        yield browser
        await browser.close()


@pytest.fixture
async def context(browser):
    """A browser's profile. The test fails on any console error, and on any request but that for a page itself."""
    context = await browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(1000 * PATIENCE)
    context.faults = []
    context.opened = set()

    def hear_request(request):
        if request.url not in context.opened:
            context.faults.append(request.url)

    def hear_message(message):
        if message.type in ("error", "warning"):
            context.faults.append(message.text)

    context.on("request", hear_request)
    context.on("console", hear_message)
    context.on("weberror", lambda error: context.faults.append(error.error.stack))
    yield context
    await context.close()
    assert context.faults == []


@pytest.fixture
def open_page(context):
    async def open_page(answer):
        url = Path(answer["html"]).as_uri()
        context.opened.add(url)
        page = await context.new_page()
        await page.goto(url)
        return page

    return open_page
