from playwright.sync_api import expect

from tests.helpers import steps
from tests.helpers.accessibility import faults_on
from tests.helpers.clips import Text, draw_clip, flat

SIZE = (480, 270)


def advert(path, number):
    lines = ["Grand casino opens tonight", "Double your savings here", f"Phone us on 555 01{number:02}"]
    texts = [Text(line, 0.5 * n, 0.5 * (n + 1), size=24 + number % 3) for n, line in enumerate(lines)]
    return draw_clip(path, texts, 1.5, SIZE, flat(SIZE, (5 * number, 60, 110)), rate=10)


def test_one_key_decides_twenty_copies_and_one_undoes_them(page, tmp_path):
    steps.add_list(page, "Gambling", "casino")
    steps.upload(page, [advert(tmp_path / f"{number}.mp4", number) for number in range(20)])
    page.goto("/queue/")
    expect(page.locator("[data-item]")).to_have_count(1)
    expect(page.locator("[data-item]")).to_contain_text("+19 copies")
    page.get_by_label("Select all on this page").check()
    page.get_by_role("button", name="Violation").click()
    expect(page.locator(".copies input:checked")).to_have_count(19)
    steps.wait_for_shortcuts(page)
    assert faults_on(page) == []
    page.get_by_role("link", name="Cancel").click()

    page.locator("[data-item] .name").click()
    expect(page.locator("#copies input:checked")).to_have_count(19)
    steps.wait_for_shortcuts(page)
    assert faults_on(page) == []
    page.keyboard.press("v")
    expect(page.get_by_text("Violation ×20")).to_be_visible()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    steps.wait_for_shortcuts(page)
    page.keyboard.press("u")
    expect(page.locator("#copies input:checked")).to_have_count(19)
    page.locator("#copies input").last.uncheck()
    steps.wait_for_shortcuts(page)
    page.keyboard.press("v")
    expect(page.get_by_text("Violation ×19")).to_be_visible()
    expect(page.get_by_text("This is a copy of a video that was ruled a violation.")).to_be_visible()
