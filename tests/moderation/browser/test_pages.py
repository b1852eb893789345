import re

import pytest
from playwright.sync_api import expect

from tests.helpers import steps
from tests.helpers.accessibility import faults_on
from tests.helpers.calling import receiving
from tests.helpers.clips import Text, draw_clip

NAME = "<img src=x onerror=alert(1)>.mp4"
FIXED_PAGES = ["/queue/", "/uploads/", "/search/", "/overview/", "/lists/", "/lists/allowed/", "/audit/", "/people/"]
FIXED_PAGES += ["/tokens/", "/webhooks/", "/report/", "/lists/suggestions/", "/lists/term/", "/checks/"]


def faults(page, addresses):
    found = []
    for address in addresses:
        assert page.goto(address).ok
        found += faults_on(page)
    return found


def test_empty_pages_are_accessible(new_page, server, request):
    assert faults(new_page(), [server.setup_link, "/login/"]) == []
    assert faults(request.getfixturevalue("page"), FIXED_PAGES) == []


@pytest.fixture(scope="module")
def receiver():
    with receiving() as receiver:
        yield receiver


@pytest.fixture(scope="module")
def full_pages(page, receiver, tmp_path_factory):
    """Fills the site, with HTML wherever a user can put text, and returns the addresses of its pages."""
    page.goto("/")
    page.get_by_role("button", name="Try the demo").click()
    expect(page.locator("mark", has_text="加微信")).to_be_visible()
    page.get_by_role("link", name="demo.mp4").click()
    page.wait_for_url("**/videos/*/")
    demo = page.url
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Read with Song").click()
    page.get_by_role("link", name="Show the result").click()
    expect(page.locator(".looks .badge")).to_have_text("Read")
    expect(page.locator("#transcript mark", has_text="加微信")).to_have_count(1)

    steps.add_list(page, "<i>list</i>", "<b>bold</b>")
    keyword_list = page.url
    term = page.get_by_role("link", name="<b>bold</b>").get_attribute("href")
    steps.upload(page, draw_clip(tmp_path_factory.mktemp("clips") / NAME, [Text("say <b>bold</b> now")], seconds=1))
    batch = page.url
    clip = page.get_by_role("link", name=NAME).get_attribute("href")
    page.goto(clip)
    page.get_by_label("Note").fill("<i>note</i>")
    page.get_by_role("button", name="Escalate").click()
    expect(page.get_by_text(f"Escalated: {NAME}")).to_be_visible()
    page.goto("/people/")
    person = page.get_by_role("link", name="admin").get_attribute("href")

    page.goto("/tokens/")
    page.get_by_label("Name").fill("<b>bold</b>")
    page.get_by_role("button", name="Create a token").click()
    expect(page.locator(".secret")).to_contain_text("cw_")
    page.goto("/webhooks/")
    page.get_by_label("Address").fill(f"{receiver.url}?<b>bold</b>")
    page.get_by_role("button", name="Add a webhook").click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator(".badge", has_text="Delivered")).to_be_visible()
    endpoint = page.url

    with_html = [batch, clip, f"{clip}evidence/", keyword_list, term, "/queue/?state=all", "/search/?q=<b>"]
    others = [demo, endpoint, person, f"{keyword_list}settings/", "/lists/new/", "/settings/", "/password/"]
    return {
        "with html": [*with_html, "/overview/", "/audit/", "/tokens/", "/webhooks/"],
        "all": [*with_html, *others, *FIXED_PAGES],
    }


def test_captions_terms_and_names_made_of_html_show_as_text(page, full_pages):
    for address in full_pages["with html"]:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("<b>bold</b>")
        expect(page.locator("b, i, img[src=x]")).to_have_count(0)
    page.goto("/queue/?state=escalated")
    expect(page.locator(".what")).to_contain_text(re.compile(f"{re.escape(NAME)}.*<i>list</i>", re.DOTALL))


@pytest.mark.parametrize(
    ("width", "scheme", "locale", "queue"),
    [(1440, "light", "en", "Queue"), (390, "dark", "zh-CN", "审核队列"), (1440, "dark", "ko", "대기열")],
)
def test_full_pages_are_accessible(page, new_page, full_pages, width, scheme, locale, queue):
    size = {"width": width, "height": 900}
    viewer = new_page(viewport=size, color_scheme=scheme, locale=locale, storage_state=page.context.storage_state())
    assert faults(viewer, full_pages["all"]) == []
    expect(viewer.locator("header nav")).to_contain_text(queue)


def test_the_api_reference_works_under_the_policy_with_nothing_from_elsewhere(page, new_page, server):
    page.goto("/tokens/")
    page.get_by_label("Name").fill("reader")
    page.get_by_role("button", name="Create a token").click()
    token = page.locator(".secret").inner_text()

    reader, asked = new_page(), []
    reader.on("request", lambda request: asked.append(request.url))
    reader.goto("/api/v1/docs#/Videos/list_videos")
    reader.get_by_role("button", name="Authorize", exact=True).click()
    reader.locator(".auth-container input").fill(token)
    reader.get_by_role("button", name="Apply credentials").click()
    reader.locator(".btn-done").click()
    reader.get_by_role("button", name="Try it out").click()
    reader.get_by_role("button", name="Execute").click()
    expect(reader.locator(".live-responses-table")).to_contain_text('"items": []')
    assert all(url.startswith((server.address, "data:")) for url in asked)


def test_the_upload_page_gives_the_servers_reason_for_a_file_that_it_could_not_take(page, errors):
    page.goto("/uploads/")
    page.route(
        "**/files/", lambda route: route.fulfill(status=507, content_type="text/plain", body="Disk full."), times=1
    )
    page.get_by_label("Choose files").set_input_files({"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"no"})
    expect(page.locator("#file-rows")).to_contain_text("Disk full.")
    page.get_by_role("button", name="Retry").click()
    page.wait_for_url("**/batches/*/")
    errors[:] = [error for error in errors if "507" not in error[1]]


def test_spot_checks_are_accessible_and_work_by_keys(page, new_page, tmp_path):
    page.goto("/settings/")
    page.get_by_label("Percent of passed videos to check").fill("100")
    page.get_by_label("Percent of decisions to check").fill("100")
    page.get_by_role("button", name="Save").click()
    page.goto("/lists/new/")
    page.get_by_label("Name").fill("Drugs")
    page.get_by_label("Action on a hit").select_option("block")
    page.get_by_label("Terms, one a line").fill("heroin")
    page.get_by_role("button", name="Create list").click()
    expect(page.get_by_text("Terms added: 1.")).to_be_visible()
    signed_in = page.context.storage_state()
    phone = new_page(viewport={"width": 390, "height": 900}, color_scheme="dark", storage_state=signed_in)

    def assert_accessible(*addresses):
        assert faults(phone, addresses) + faults(page, addresses) == []

    def start_check(text):
        steps.upload(page, draw_clip(tmp_path / f"{text}.mp4", [Text(text)], seconds=1))
        page.get_by_role("link", name="Spot checks").click()
        page.get_by_role("button", name="Start checking").click()
        expect(page.locator("#transcript")).to_contain_text(text)

    def press(key, shown):
        steps.wait_for_shortcuts(page)
        page.keyboard.press(key)
        expect(page.get_by_text(shown)).to_be_visible()

    start_check("a walk in the park")
    press("v", "Check saved: Violation")
    press("u", "Drawn at random. Decide")
    press("c", "Check saved: Cleared")
    start_check("a film about heroin")
    steps.expect_loaded(page.locator("img.frame"))
    assert 0 < steps.player_time(page) < 1
    assert_accessible("/queue/", page.url)
    press("c", "Check saved: Cleared")
    dispute = page.get_by_role("link", name="a film about heroin.mp4").get_attribute("href")
    assert_accessible("/checks/", "/report/", dispute)
    press("c", "Ruling saved: Cleared")
