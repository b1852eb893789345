import re
from itertools import count

import av
import pytest
from playwright.sync_api import expect

from tests.helpers import steps
from tests.helpers.clips import Text, add_stream, draw_clip, draw_frames, encode, flat
from tests.helpers.serving import eventually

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
    steps.wait_for_shortcuts(page)
    with page.expect_navigation():
        page.keyboard.press(key)
    return page.locator("h1").inner_text()


def undecided(page, queue):
    page.goto(queue)
    return page.locator("[data-item]").count()


def test_ten_clips_take_one_key_each(moderators, flagged):
    page, queue = moderators[0], flagged(10)
    page.goto(queue)
    headings = [press(page, key) for key in "n" + "vvvccccvve"]
    assert len(set(headings[:10])) == 10
    assert headings[10] == "Queue"
    page.goto(f"{queue}&state=all")
    for state, expected in [("violation", 5), ("cleared", 4), ("escalated", 1)]:
        expect(page.locator(f".rows .badge.{state}")).to_have_count(expected)


@pytest.fixture
def stopped_clock(new_page, moderators):
    """A moderator's page on which time passes only when the test says so."""
    page = steps.sign_in(new_page(), "one")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    yield page
    page.close()


def test_a_double_click_decides_one_clip(stopped_clock, flagged):
    page, queue = stopped_clock, flagged(3)
    page.goto(queue)
    press(page, "n")
    box = page.get_by_role("button", name="Clear").bounding_box()
    with page.expect_navigation():
        page.mouse.click(box["x"] + 20, box["y"] + 10)
    page.clock.run_for(250)
    page.mouse.click(box["x"] + 20, box["y"] + 10)
    page.clock.run_for(400)
    steps.wait_for_shortcuts(page)
    assert undecided(page, queue) == 2


def test_typing_on_after_a_decision_decides_nothing_more(stopped_clock, flagged):
    page, queue = stopped_clock, flagged(3)
    page.goto(queue)
    press(page, "n")
    press(page, "v")
    for key in "ery clever use of 138 0013 8000 even":
        page.clock.run_for(300)
        page.keyboard.press(key)
    expect(page.get_by_text("Shortcuts wait until you stop typing")).to_be_visible()
    assert undecided(page, queue) == 2


def test_a_decision_waits_for_the_false_match_before_it(moderators, flagged):
    page, held = moderators[0], []
    page.goto(flagged(1))
    # Before the page loads: a busy Chromium can handle a key sooner than it learns of a new route.
    page.route("**/false/*", lambda route: held.append(route), times=1)
    press(page, "n")
    clip = page.url
    page.keyboard.type("fv")
    eventually(lambda: page.evaluate("1") and held)
    with page.expect_navigation():
        held[0].continue_()
    page.goto(clip)
    expect(page.locator(".heading .badge.violation")).to_be_visible()
    expect(page.get_by_role("button", name="False match")).to_have_attribute("aria-pressed", "true")


def test_no_decision_is_made_when_a_false_match_before_it_is_lost(page, moderators, tmp_path, errors):
    steps.upload(page, draw_clip(tmp_path / "two.mp4", [Text("The casino jackpot")], seconds=0.6))
    page.route("**/clip.js", lambda route: route.abort(), times=1)
    with page.expect_navigation():
        page.get_by_role("link", name="two.mp4").click()
    assert page.locator("html.ready").count() == 0  # Without that script F does nothing, so V must not work.

    held, marks = [], page.get_by_role("button", name="False match", pressed=True)
    page.route("**/false/*", lambda route: held.append(route), times=1)
    page.reload()
    page.keyboard.type("fjfv")
    eventually(lambda: page.evaluate("1") and held)
    held[0].abort()
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    page.keyboard.type("kf")
    expect(marks).to_have_count(1)
    expect(page.locator(".current").get_by_role("button", pressed=True)).to_be_visible()
    expect(page.locator(".heading .badge.review")).to_be_visible()
    errors[:] = [error for error in errors if "ERR_FAILED" not in str(error[1])]


def test_a_note_survives_a_second_look_a_takeover_a_failed_save_and_an_undo(moderators, flagged, errors):
    one, two = moderators
    one.goto(flagged(1))
    press(one, "n")
    clip, note = one.url, one.get_by_label("Note")
    note.fill("my note")
    one.get_by_label("Reason").select_option("scam")
    with one.expect_navigation():
        one.get_by_role("button", name="Read again in every way").click()
    expect(note).to_have_value("my note")
    expect(one.locator(".looks .badge.clean")).to_have_count(4)

    for page in (two, one):
        page.goto(clip)
        with page.expect_navigation():
            page.get_by_role("button", name="Take over").click()
    expect(note).to_have_value("my note")

    away = {"status": 503, "content_type": "text/html", "body": '<link rel="icon" href="data:,"><h1>Away'}
    one.route("**/decide/*", lambda route: route.fulfill(**away), times=1)
    assert press(one, "v") == "Away"
    one.goto(clip)
    expect(note).to_have_value("my note")
    errors[:] = [error for error in errors if "503" not in str(error[1])]

    press(one, "v")
    one.goto(clip)
    expect(note).to_have_value("")
    press(one, "u")
    expect(note).to_have_value("my note")
    expect(one.get_by_label("Reason")).to_have_value("scam")


def test_undo_stays_within_reach_on_a_phone(new_page, flagged):
    page = steps.sign_in(new_page(viewport={"width": 390, "height": 750}), "one")
    page.goto(flagged(2))
    first = press(page, "n")
    for place in (".bar", ".heading"):  # The next clip's page, and then the queue.
        page.get_by_role("button", name="Clear").click()
        page.locator(".toasts [data-dismiss]").first.click()
        expect(page.locator(place).get_by_role("button", name="Undo")).to_be_in_viewport()
    for _ in range(2):
        with page.expect_navigation():
            page.get_by_role("button", name="Undo").first.click()
    expect(page.locator("h1")).to_have_text(first)


def test_clearing_all_videos_warns_of_the_violations(moderators, flagged):
    page, queue = moderators[0], flagged(3)
    page.goto(queue)
    page.keyboard.type("jxjx")
    press(page, "v")
    page.goto(f"{queue}&state=all")
    page.get_by_label("Select all on this page").check()
    press(page, "c")
    expect(page.get_by_text("This overturns 2 violations.")).to_be_visible()
    page.get_by_role("button", name="Only the other 1").click()
    expect(page.locator(".rows .badge.violation")).to_have_count(2)
    expect(page.locator(".rows .badge.cleared")).to_have_count(1)


def test_each_tab_holds_its_clip_until_it_is_left(moderators, flagged):
    (one, two), queue = moderators, flagged(2)
    two.goto(queue)
    tab, claims = one.context.new_page(), two.get_by_text("one is reviewing")
    for page, link in zip((one, tab), two.locator("a.name").all(), strict=True):
        page.goto(link.get_attribute("href"))
    one.reload()
    expect(claims).to_have_count(2)
    tab.goto("/search/")
    expect(claims).to_have_count(1)
    tab.close()


@pytest.mark.parametrize(("name", "first_frame"), [("rounded.mp4", 0), ("late.mp4", 2)])
def test_the_player_shows_the_boxed_frame(page, moderators, tmp_path, name, first_frame):
    """Frame 122 is at 5.08333 s, which rounds down. And a file's own clock may start after zero."""

    def background(time):  # Frame 122 and those after it are brighter.
        return flat((640, 360), 120 if round(time * 24) >= 122 else 20)(time)

    times, size = [frame / 24 for frame in range(144)], (640, 360)
    frames = draw_frames([Text("Grand casino night", 122 / 24)], times, size, background)
    with av.open(str(tmp_path / name), "w") as container:
        encode(container, add_stream(container, size, rate=24), frames, [t + first_frame / 24 for t in times], 24)
    steps.upload(page, tmp_path / name)
    page.get_by_role("link", name=name).click()
    steps.player_time(page)
    page.locator("[data-item]").evaluate("item => item.dataset.time = '5.083'")  # Whichever frame was read.
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("j")
    steps.player_time(page)
    brightness = """player => {
        const context = new OffscreenCanvas(640, 360).getContext("2d");
        context.drawImage(player, 0, 0);
        return context.getImageData(5, 5, 1, 1).data[0];
    }"""
    eventually(lambda: page.locator("video").evaluate(brightness) > 70, seconds=10)


def test_a_flag_by_hand_keeps_the_moment_that_a_search_led_to(page, moderators, tmp_path):
    lines = [Text("Good evening", 0.4, 2), Text("Write to me in private", 3, 4.6)]
    steps.upload(page, draw_clip(tmp_path / "lure.mp4", lines, seconds=5))
    page.goto("/search/?q=in+private")
    page.get_by_role("link", name="Write to me in private").click()
    steps.player_time(page)
    page.keyboard.type("ta lure\n")
    press(page, "h")
    page.goto(f"{page.url.split('#')[0]}evidence/")
    expect(page.locator(".detection")).to_contain_text(re.compile(r"Write to me in private\s+0:0[34]"))
    steps.expect_loaded(page.locator(".frame"))
    page.goto("/queue/")
    row = page.locator("[data-item]", has_text="lure.mp4")
    expect(row).to_contain_text("a lure")
    steps.expect_loaded(row.get_by_alt_text("The words, enlarged"))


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


def test_the_transcript_opens_at_the_current_line(page, moderators, tmp_path):
    texts = [f"{a} {b} morning" for a in ("Sunny", "Rainy", "Foggy", "Windy", "Snowy") for b in ("May", "June", "July")]
    lines = [Text(text, n // 3, n // 3 + 0.8, at=(320, 80 + 100 * (n % 3))) for n, text in enumerate(texts)]
    steps.upload(page, draw_clip(tmp_path / "long.mp4", [*lines, Text("The last casino", 5)], seconds=6, rate=5))
    page.get_by_role("link", name="long.mp4").click()
    steps.player_time(page)
    expect(page.locator("#transcript .now")).to_be_in_viewport()


def test_blur_holds_for_the_next_page(moderators, flagged):
    page = moderators[1]
    page.goto(flagged(2))
    press(page, "n")
    page.keyboard.press("b")
    press(page, "n")
    for picture in ("video", ".frame"):
        expect(page.locator(picture)).to_have_css("filter", "blur(14px)")
