from playwright.sync_api import expect

from tests.helpers import steps
from tests.helpers.clips import Text, draw_clip
from tests.helpers.codes import Code, with_codes


def test_the_starter_lists_flag_a_messenger_account_and_a_qr_code(page, tmp_path):
    page.get_by_role("button", name="Add the starter lists").click()
    expect(page.get_by_role("link", name="Contact details")).to_be_visible()
    clips = [
        draw_clip(tmp_path / "account.mp4", [Text("加V：example_888")], seconds=1),
        draw_clip(tmp_path / "code.mp4", seconds=1, background=with_codes([Code("https://example.vip/join")])),
    ]
    page.goto("/uploads/")
    page.get_by_label("Account that posted them").fill("小明 88")
    page.get_by_label("Choose files").set_input_files(clips)
    expect(page.get_by_text("In review 2")).to_be_visible()

    for name, value in (("account.mp4", "example_888"), ("code.mp4", "https://example.vip/join")):
        page.goto("/queue/")
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("link", name="小明 88")).to_be_visible()
        hit = page.locator(".detection").filter(has=page.locator(".value").get_by_text(value, exact=True)).first
        steps.expect_loaded(hit.locator(".crop").first)
        hit.get_by_role("link", name="Videos that show it").click()
        expect(page.locator("[data-item] .name")).to_have_text(name)
