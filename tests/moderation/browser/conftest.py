import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import steps
from tests.helpers.serving import serve

# Milliseconds. Generous, because pages wait for real workers on what may be a busy machine.
PATIENCE = 90_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    flags = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Each test module has a site of its own."""
    with serve(tmp_path_factory.mktemp("data"), CAPTIONWATCH_WEBHOOK_PRIVATE="127.0.0.1") as server:
        yield server


@pytest.fixture(scope="module")
def errors():
    return []


@pytest.fixture(autouse=True)
def no_console_errors(errors):
    yield
    found, errors[:] = errors[:], []
    assert not found


@pytest.fixture(scope="module")
def new_page(browser, server, errors):
    """Opens a browser that shares no cookie with the others."""
    contexts = []

    def new_page(**options):
        contexts.append(browser.new_context(base_url=server.address, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: message.type == "error" and errors.append((page.url, message.text)))
        page.on("pageerror", lambda error: errors.append((page.url, error)))
        return page

    yield new_page
    for context in contexts:
        context.close()


@pytest.fixture(scope="module")
def page(new_page, server):
    """The first admin's browser."""
    page = new_page()
    page.goto(server.setup_link)
    steps.fill_in_account(page, "admin")
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_text("No videos yet")).to_be_visible()
    return page
