import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from moderation.operations.webserver import PAGE_SLOTS, PROCESSES
from tests.helpers.accessibility import faults_on
from tests.helpers.calling import session
from tests.helpers.provider import providing
from tests.helpers.serving import PASSWORD, eventually, serve, sign_up


@pytest.fixture(scope="module")
def provider():
    with providing() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    variables = provider.variables | {"CAPTIONWATCH_OIDC_NAME": "Example ID"}
    with serve(tmp_path_factory.mktemp("data"), "--workers", "0", **variables) as server:
        sign_up(server)
        yield server


@pytest.fixture
def visitor(new_page):
    page = new_page()
    # The provider's page names a style sheet on the internet, and has no icon.
    page.route(re.compile(r"^https://|/favicon\.ico$"), lambda route: route.fulfill(body=""))
    return page


def sign_in(page, subject):
    page.get_by_role("link", name="Sign in with Example ID").click()
    page.get_by_placeholder("sub").fill(subject)
    page.get_by_role("button", name="Authorize").click()


def test_signing_in_and_out_and_losing_access(visitor, provider, server):
    provider.set_claims("1", preferred_username="admin", groups=["leads"])
    visitor.goto("/people/")
    sign_in(visitor, "1")
    expect(visitor).to_have_url(f"{server.address}/people/")
    visitor.get_by_role("link", name="admin (SSO)").click()
    expect(visitor.get_by_label("Role")).to_be_disabled()
    assert faults_on(visitor) == []

    visitor.locator("summary", has_text="admin (SSO)").click()
    visitor.get_by_role("button", name="Sign out").click()
    provider.set_claims("1", groups=["canteen"])
    sign_in(visitor, "1")
    expect(visitor.get_by_role("alert")).to_contain_text("You are in no group")
    assert faults_on(visitor) == []


@pytest.mark.full
def test_a_local_admin_signs_in_while_many_wait_for_a_slow_provider(visitor, provider, server, monkeypatch):
    waiting, over = [], threading.Event()

    def never_finish(environ, start_response):
        waiting.append(environ)
        start_response("503 Service Unavailable", [])
        while not over.wait(0.2):
            yield b" "

    monkeypatch.setattr(provider.server, "app", never_finish)
    crowd = PROCESSES * PAGE_SLOTS + 1
    with ThreadPoolExecutor(crowd) as pool:
        try:
            answers = [pool.submit(session().get, f"{server.address}/login/sso/") for _ in range(crowd)]
            eventually(lambda: len(waiting) == crowd)
            visitor.goto("/people/")
            visitor.get_by_label("Username").fill("admin")
            visitor.get_by_label("Password").fill(PASSWORD)
            visitor.get_by_role("button", name="Sign in").click()
            expect(visitor.get_by_role("heading", name="People")).to_be_visible()
        finally:
            over.set()
    assert all("does not answer" in answer.result().text for answer in answers)
