from itertools import count

import pytest
from playwright.sync_api import expect

from tests.helpers import steps
from tests.helpers.clips import Text, draw_clip

SERIAL = count()


@pytest.fixture(scope="module")
def moderators(page, new_page):
    steps.add_list(page, "Gambling", "casino", "jackpot")
    for name in ("one", "two"):
        steps.add_user(page, name, "Moderator")
    return [steps.sign_in(new_page(), name) for name in ("one", "two")]


@pytest.fixture
def flagged(page, moderators, tmp_path):
    """Uploads so many flagged clips, and returns the address of a queue with just those."""

    def flagged(clips):
        numbers = [next(SERIAL) for _ in range(clips)]
        steps.upload(
            page, [draw_clip(tmp_path / f"{n}.mp4", [Text(f"Grand casino {n}")], seconds=0.6) for n in numbers]
        )
        return page.get_by_role("link", name="Review this batch").get_attribute("href")

    return flagged


def press(page, key):
    """Presses a key that leads to another page, and returns that page's heading."""
    with page.expect_navigation():
        page.keyboard.press(key)
    return page.locator("h1").inner_text()


def test_ten_clips_take_one_key_each(moderators, flagged):
    page, queue = moderators[0], flagged(10)
    page.goto(queue)
    headings = [press(page, key) for key in "n" + "vvvccccvve"]
    assert len(set(headings[:10])) == 10
    assert headings[10] == "Queue"
    page.goto(f"{queue}&state=all")
    for state, expected in [("violation", 5), ("cleared", 4), ("escalated", 1)]:
        expect(page.locator(f".rows .badge.{state}")).to_have_count(expected)


def test_undo_brings_the_last_clip_back(moderators, flagged):
    page = moderators[0]
    page.goto(flagged(2))
    first = press(page, "n")
    assert press(page, "v") != first
    assert press(page, "u") == first
    expect(page.locator(".heading .badge.review")).to_be_visible()


@pytest.mark.parametrize("key", ["Process", "ㅊ"])
def test_keys_work_with_an_input_method_on(moderators, flagged, key):
    page = moderators[0]
    page.goto(flagged(1))
    name = press(page, "n")
    event = {"type": "rawKeyDown", "key": key, "code": "KeyC", "windowsVirtualKeyCode": 229}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", event)
    expect(page.get_by_text(f"Cleared: {name}")).to_be_visible()


def test_typing_a_note_decides_nothing(moderators, flagged):
    page = moderators[0]
    page.goto(flagged(1))
    press(page, "n")
    clip = page.url
    page.keyboard.type("tvery clever\n?")
    expect(page.get_by_role("dialog")).to_contain_text("Escalate")
    page.keyboard.press("Escape")
    press(page, "c")
    page.goto(clip)
    expect(page.locator(".history li")).to_contain_text(["Cleared"])
    expect(page.locator(".history p")).to_have_text("very clever")


def test_two_moderators_never_share_a_clip_or_overwrite_each_other(moderators, flagged):
    (one, two), queue = moderators, flagged(3)
    one.goto(queue)
    two.goto(queue)
    assert press(one, "n") != press(two, "n")

    two.goto(one.url)
    expect(two.get_by_role("button", name="Violation")).to_be_disabled()
    with two.expect_navigation():
        two.get_by_role("button", name="Take over").click()
    press(two, "v")
    press(one, "c")
    expect(one.get_by_text("Not saved")).to_be_visible()
    expect(one.locator(".heading .badge.violation")).to_be_visible()


def test_many_are_decided_from_the_queue_and_a_colleague_sees_it_live(moderators, flagged):
    (one, two), queue = moderators, flagged(3)
    one.goto(queue)
    two.goto(queue)
    waiting = int(two.locator("#live-count").inner_text())
    one.keyboard.type("jxjx")
    press(one, "v")
    expect(two.locator("[data-item]")).to_have_count(1)
    expect(two.locator("#live-count")).to_have_text(str(waiting - 2))


def test_a_false_match_is_marked_and_allowed_by_key(page, flagged):
    page.goto(flagged(1))
    press(page, "n")
    page.keyboard.press("f")
    expect(page.get_by_role("button", name="False match")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("a")
    phrase = page.get_by_label("Phrase", exact=True).input_value()
    press(page, "Enter")
    page.goto("/lists/allowed/")
    expect(page.get_by_role("cell", name=phrase, exact=True).last).to_be_visible()


def test_an_avi_plays_and_seeks(page, moderators, tmp_path):
    lines = [Text("Good evening", 0.4, 2), Text("A casino opens", 3, 4.6), Text("Win the jackpot", 6, 7.6)]
    steps.upload(page, draw_clip(tmp_path / "old.avi", lines, seconds=8))
    page.get_by_role("link", name="old.avi").click()
    assert 3 <= steps.player_time(page) < 4.6
    expect(page.locator("video")).to_have_js_property("muted", True)

    page.locator(".timeline .mark").last.click()
    assert 6 <= steps.player_time(page) < 7.6
    page.locator("#transcript").get_by_text("Good evening").click()
    assert 0.4 <= steps.player_time(page) < 2
    page.keyboard.press("Space")
    expect(page.locator("#transcript .now")).to_contain_text("A casino opens")

    page.goto("/search/?q=the+jackpot")
    page.get_by_role("link", name="Win the jackpot").click()
    assert 6 <= steps.player_time(page) < 7.6


def test_blur_holds_for_the_next_page(moderators, flagged):
    page = moderators[1]
    page.goto(flagged(2))
    press(page, "n")
    page.keyboard.press("b")
    press(page, "n")
    for picture in ("video", ".frame"):
        expect(page.locator(picture)).to_have_css("filter", "blur(14px)")
